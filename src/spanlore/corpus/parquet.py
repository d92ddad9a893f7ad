"""The rows of a Parquet file as JSON records."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from spanlore.errors import SpanloreError, first_line, needs_extra
from spanlore.storage.source import Source

_ROWS_AT_ONCE = 1000


def parquet_records(source: Source, text_key: str) -> Iterator[tuple[int, None, Any]]:
    """Each after its row's number. Dates and decimals become strings, and NaN becomes null."""
    with needs_extra("parquet", "Reading Parquet"):
        import pyarrow.parquet
    with source.raw() as file:
        try:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(_ROWS_AT_ONCE)
            rows = (row for batch in batches for row in _in_utc(batch).to_pylist())
            for number, row in enumerate(rows, 1):
                plain = to_jsonable_python(row, inf_nan_mode="null", bytes_mode="base64")
                if isinstance(text := row.get(text_key), bytes):  # As Hive and Impala store it.
                    plain[text_key] = text.decode(errors="surrogateescape")
                yield number, None, plain
        except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
            raise SpanloreError(
                f"{source.name} cannot be read as Parquet ({first_line(error)}). Check the file."
            ) from error


def _in_utc(batch: Any) -> Any:
    """In another zone, the usual "no end" of 9999-12-31 lies past Python's last year."""
    import pyarrow

    fields = (
        each.with_type(pyarrow.timestamp(each.type.unit, "UTC"))
        if getattr(each.type, "tz", None)
        else each
        for each in batch.schema
    )
    return batch.cast(pyarrow.schema(fields))
