"""The rows of a catalogue as records, by its headers or by `--columns`."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.knowledge.sources.records import FIELDS
from spanlore.storage.source import Row, Source

_MAX_TITLE_ROWS = 20
_LISTS = ("aliases", "links", "infobox")
_LIST_SEPARATOR = re.compile(r"[|;\n]")
_USUAL_HEADERS = {
    "title": ("name",),
    "text": ("description",),
    "kind": ("type", "category"),
    "aliases": ("alias", "synonyms"),
    "lang": ("language",),
}

logger = logging.getLogger(__name__)


def parse_columns(mapping: str | None) -> dict[str, str]:
    """`title=Product,text=Blurb` as the header of each field."""
    columns = {}
    for pair in re.split(r",(?=[^,=]*=)", mapping) if mapping else ():
        field, _, header = (part.strip() for part in pair.partition("="))
        if not header or not (field.startswith("titles.") or field in set(FIELDS) - {"titles"}):
            raise SpanloreError(
                f"--columns cannot have {pair!r}. Write FIELD=HEADER, such as title=Product,"
                f"text=Blurb. The fields are {', '.join(FIELDS).replace('titles', 'titles.LANG')}."
            )
        columns[field] = header
    return columns


def catalogue_records(
    source: Source, rows: Iterator[Row], columns: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = (row for row in rows if any(cell.strip() for cell in row[1]))
    if not (top := list(islice(rows, _MAX_TITLE_ROWS))):
        return
    skipped, positions, width = _layout(source, top, columns)
    for line, cells in chain(top[skipped:], rows):
        with source.record():
            source.check_text(line, "".join(cells))
            if any(cells[width:]):
                raise source.error(
                    line,
                    f"the row has {len(cells)} cells, but the table has {width} columns. Put a "
                    "text that holds the separator in quotation marks.",
                )
            yield line, _record({f: cells[at] for f, at in positions.items() if at < len(cells)})


def _record(cells: Mapping[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = {"titles": {}}
    for field, cell in cells.items():
        if field.startswith("titles."):
            record["titles"][field.removeprefix("titles.")] = cell
        else:
            record[field] = _LIST_SEPARATOR.split(cell) if field in _LISTS else cell.strip()
    return record


def _layout(
    source: Source, top: Sequence[Row], columns: Mapping[str, str]
) -> tuple[int, dict[str, int], int]:
    """How many rows come before the data, the position of each field, and the table's width."""
    widest = max((cells for _, cells in top), key=lambda cells: sum(map(bool, cells)))
    if "title" in columns and all(h.isdecimal() and int(h) > 0 for h in columns.values()):
        return 0, {field: int(at) - 1 for field, at in columns.items()}, max(len(c) for _, c in top)
    for skipped, (line, cells) in enumerate(top, 1):
        positions = _positions([cell.strip().casefold() for cell in cells], columns)
        if "title" not in positions:
            continue
        if missing := [header for field, header in columns.items() if field not in positions]:
            raise source.error(line, f"there is no column {missing[0]!r}. Check --columns.")
        if unused := [
            c for at, c in enumerate(cells) if c.strip() and at not in positions.values()
        ]:
            logger.warning(
                "%s: not using the columns %s. --columns maps them.", source.name, str(unused)[:200]
            )
        return skipped, positions, len(cells)
    raise SpanloreError(
        f"{source.name} has no column {columns.get('title', 'title')!r}; its header seems to be "
        f"{str(widest)[:200]}. Name the column of titles with --columns title=HEADER, or with "
        "title=1 if the table has no header."
    )


def _positions(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    given = {f: headers.index(h.casefold()) for f, h in columns.items() if h.casefold() in headers}
    positions = dict(given)
    for field in (*FIELDS, *(header for header in headers if header.startswith("titles."))):
        for header in (field, *_USUAL_HEADERS.get(field, ())):
            is_free = header in headers and headers.index(header) not in given.values()
            if is_free and field not in columns and field != "titles":
                positions.setdefault(field, headers.index(header))
    return positions
