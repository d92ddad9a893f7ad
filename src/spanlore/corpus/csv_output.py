"""CSV that Excel opens correctly, and in which no cell is a live formula."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from spanlore.text.document import Document, Entity

_COLUMNS = ("id", "text", "entity", "label", "start", "end", "score", "entry_id", "entry_title")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_MAX_CELL = 32_000  # Excel breaks the row at a cell of over 32,767 characters.
_ROWS_FOR_HEADER = 100

logger = logging.getLogger(__name__)


def csv_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One row an entity, and one for a text with none. Other keys follow as further columns."""
    documents = iter(documents)
    top = list(islice(documents, _ROWS_FOR_HEADER))
    keys = list(dict.fromkeys(key for document in top for key in document.meta))
    known = set(keys)
    names = [f"input_{key}" if key in _COLUMNS else key for key in keys]
    yield "\ufeff" + _line([*_COLUMNS, *names])  # Without the mark, Excel does not read UTF-8.
    for document in chain(top, documents):
        for key in document.meta.keys() - known:
            logger.warning("The key %r came too late for the CSV header. JSON Lines keeps it.", key)
            known.add(key)
        others = [document.meta.get(key) for key in keys]
        for entity in list(map(_cells, document.entities)) or [[None] * (len(_COLUMNS) - 2)]:
            yield _line([document.id, document.text, *entity, *others])


def _cells(entity: Entity) -> list[object]:
    entry = entity.entry[:2] if entity.entry else (None, None)
    score = entity.to_dict().get("score")
    return [entity.text, entity.label, entity.start, entity.end, score, *entry]


def _line(values: Sequence[object]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(map(_cell, values))
    return buffer.getvalue()


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(text) > _MAX_CELL:
        text = text[:_MAX_CELL] + "…"
    return f"'{text}" if _FORMULA.match(text) else text
