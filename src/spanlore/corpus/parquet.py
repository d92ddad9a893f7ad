"""The rows of a Parquet file as JSON records."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from spanlore.errors import SpanloreError, first_line, needs_extra
from spanlore.storage.source import Source

_ROWS_AT_ONCE = 1000


def parquet_records(source: Source) -> Iterator[tuple[int, None, Any]]:
    """Each after its row's number. Dates and decimals become strings, and NaN becomes null."""
    with needs_extra("parquet", "Reading Parquet"):
        import pyarrow.parquet
    with source.raw() as file:
        try:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(_ROWS_AT_ONCE)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                plain = to_jsonable_python(row, inf_nan_mode="null", bytes_mode="base64")
                yield number, None, plain
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise SpanloreError(
                f"{source.name} cannot be read as Parquet ({first_line(error)}). Check the file."
            ) from error
