"""A column of pandas or Polars in, and a frame of entities out. Neither library is required."""

import json
import sys
from collections.abc import Iterator, Sequence
from numbers import Number
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.runtime.recognizer import Recognizer
from spanlore.text.document import Entity

# Each column's type in pandas and in Polars.
_TEXT, _OFFSET = ("string", "String"), ("int64", "Int64")
_COLUMNS = {
    "text": _TEXT,
    "entity": _TEXT,
    "label": _TEXT,
    "start": _OFFSET,
    "end": _OFFSET,
    "score": ("float64", "Float64"),
    "entry_id": _TEXT,
    "entry_title": _TEXT,
    "entity_source": _TEXT,
    "entity_value": _TEXT,
    "entry_score": ("float64", "Float64"),
}


def tag_column(ner: Recognizer, column: Any, **options: Any) -> Any:
    """Tag a pandas or Polars `Series`, and return a `DataFrame` of that library, a row an entity.

    In pandas, each row has its text's index. In Polars, the column `row` has its text's position.
    A text with no entity gives no row. `options` are those of `Recognizer.tag_many`.

    >>> df.join(spanlore.tag_column(ner, df["query"], threshold=0.5))  # doctest: +SKIP
    """
    # A caller who has a Series has imported its library.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(column, pandas.Series):
        positions, cells = _tagged(ner, column.tolist(), column.isna().tolist(), options)
        arrays = {name: pandas.array(cells[name], _COLUMNS[name][0]) for name in _COLUMNS}
        return pandas.DataFrame(arrays, index=column.index.take(positions))
    if polars and isinstance(column, polars.Series):
        is_missing = column.fill_nan(None) if column.dtype.is_float() else column
        positions, cells = _tagged(ner, column.to_list(), is_missing.is_null().to_list(), options)
        schema = {name: getattr(polars, types[1]) for name, types in _COLUMNS.items()}
        row_type = polars.get_index_type()  # That of `with_row_index`, so that a join works.
        return polars.DataFrame({"row": positions, **cells}, {"row": row_type, **schema})
    raise SpanloreError(
        f"tag_column takes a Series of pandas or Polars, not a {type(column).__name__}. Give one "
        "column, such as df['text'], or use tag_many."
    )


def _tagged(
    ner: Recognizer, values: Sequence[object], is_missing: Sequence[bool], options: dict[str, Any]
) -> tuple[list[int], dict[str, list[object]]]:
    """The position of each entity's text, and the cells of each column."""
    texts = list(_texts(values, is_missing))
    positions: list[int] = []
    columns: dict[str, list[object]] = {name: [] for name in _COLUMNS}
    for position, document in enumerate(ner.tag_many(texts, **options)):
        for entity in document.entities:
            positions.append(position)
            for column, cell in zip(columns.values(), _cells(document.text, entity), strict=True):
                column.append(cell)
    return positions, columns


def _texts(values: Sequence[object], is_missing: Sequence[bool]) -> Iterator[str]:
    """A spreadsheet turns a query such as 501 into a number, which is read as text again."""
    for position, (value, is_empty) in enumerate(zip(values, is_missing, strict=True)):
        if not (is_empty or isinstance(value, str | Number)):
            raise SpanloreError(
                f"The column has a {type(value).__name__} at position {position}. Give a column "
                "of strings."
            )
        yield "" if is_empty else str(value)


def _cells(text: str, entity: Entity) -> list[object]:
    """A value that is an object becomes JSON, so that its column has one type."""
    entry = entity.entry[:2] if entity.entry else (None, None)
    value = json.dumps(entity.value) if isinstance(entity.value, dict) else entity.value
    span = [entity.text, entity.label, entity.start, entity.end, entity.score]
    return [text, *span, *entry, entity.source or None, value, entity.entry and entity.entry.score]
