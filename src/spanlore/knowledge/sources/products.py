"""A product table as entries: the distinct values of the columns that `--kinds` names."""

import html
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any, NamedTuple

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import MAX_NAME
from spanlore.knowledge.sources.catalogue import MAX_TITLE_ROWS, checked_cells, list_separator
from spanlore.storage.records import JsonRecord
from spanlore.storage.source import Row, Source

# What people, Excel, databases and data frames write where there is no value.
_NO_VALUE = re.compile(
    r"[\W_]*|#?n[/.]?a\.?|<na>|nan|null|\\n|none|unknown|not applicable|tbd|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"&#?\w+;")
_SPACES = re.compile(r"[\s\x00-\x1f]+")

logger = logging.getLogger(__name__)


class KindColumn(NamedTuple):
    """A column, and the kind that its values get."""

    kind: str
    header: str


class Value(NamedTuple):
    """A name of some kind, and the line on which it first occurs."""

    line: int
    kind: str
    name: str


def parse_kinds(listed: str | None) -> list[KindColumn]:
    """`brand,colour=Option1 Value` as columns. Without `=`, the header is the kind."""
    columns = []
    for item in listed.removesuffix(",").split(",") if listed is not None else ():
        kind, has_header, header = (part.strip(" \"'") for part in item.partition("="))
        if not kind or (has_header and not header):
            raise SpanloreError(
                f"--kinds cannot have {item!r}. List headers, or KIND=HEADER, such as "
                "brand,colour=Shade."
            )
        columns.append(KindColumn(kind, header or kind))
    return columns


class ProductTable:
    """Reads one table. Of a kind's values that differ only in case, the first is kept."""

    def __init__(
        self, source: Source, columns: Sequence[KindColumn], separator: str | None = None
    ) -> None:
        self._source, self._columns = source, columns
        self._separator = list_separator(separator)
        self._seen: dict[str, set[str]] = {column.kind: set() for column in columns}

    def of_rows(self, rows: Iterator[Row]) -> Iterator[Value]:
        """The values of a CSV file or a sheet, whose header may follow title rows."""
        rows = (row for row in rows if any(cell.strip() for cell in row[1]))
        if not (top := list(islice(rows, MAX_TITLE_ROWS))):
            return
        at = max(range(len(top)), key=lambda at: self._fit(top[at][1]))
        headers = top[at][1]
        self._check_has_columns(headers)
        keys = list(map(_key, headers))
        places = [
            (column.kind, place)
            for column in self._columns
            for place, key in enumerate(keys)
            if key == _key(column.header)
        ]
        for line, row in chain(top[at + 1 :], rows):
            if row != headers:  # Exports that were joined repeat their header.
                with self._source.record():
                    cells = checked_cells(self._source, line, row, len(headers))
                    yield from self._new(line, [(kind, cells[place]) for kind, place in places])
        self._warn_of_empty_kinds()

    def of_records(self, records: Iterable[JsonRecord]) -> Iterator[Value]:
        """The values of JSON objects. Any one may lack a key, but not all."""
        headers: dict[str, str] = {}
        wanted = [(column.kind, _key(column.header)) for column in self._columns]
        for line, _, record in records:
            with self._source.record():
                if not isinstance(record, dict):
                    raise self._source.error(
                        line, 'a product is an object, such as {"brand": "Orn"}.'
                    )
                headers |= {header: _key(header) for header in record.keys() - headers.keys()}
                cells = [
                    (kind, cell)
                    for kind, key in wanted
                    for header in record
                    if headers[header] == key
                    for cell in self._json_cells(line, header, record[header])
                ]
                yield from self._new(line, cells)
        if headers:
            self._check_has_columns(sorted(headers))
            self._warn_of_empty_kinds()

    def _json_cells(self, line: int, header: str, value: Any) -> Iterator[str]:
        """A text or a number, a list of those, or as in schema.org an object with a `name`."""
        for each in value if isinstance(value, list) else [value]:
            name = each.get("name", each) if isinstance(each, dict) else each
            if name and isinstance(name, dict | list):
                raise self._source.error(
                    line, f"{header!r} holds nested values. Give a text, or a list of texts."
                )
            if isinstance(name, str | int | float):
                text = str(name).removesuffix(".0") if isinstance(name, float) else str(name)
                self._source.check_text(line, text)
                yield text

    def _new(self, line: int, cells: Iterable[tuple[str, str]]) -> Iterator[Value]:
        """The values that no earlier row had. A row with a fault gives none."""
        values = [Value(line, kind, name) for kind, cell in cells for name in self._names(cell)]
        if long := next((each for each in values if len(each.name) > MAX_NAME), None):
            raise self._source.error(
                line,
                f"a value of {long.kind!r} is over {MAX_NAME} characters long. If it is a list, "
                "name what parts it with --alias-separator.",
            )
        for value in values:
            if (folded := value.name.casefold()) not in self._seen[value.kind]:
                self._seen[value.kind].add(folded)
                yield value

    def _names(self, cell: str) -> list[str]:
        # Web shops export "Black &amp; Decker", whose semicolon parts nothing.
        cell = _ESCAPE.sub(lambda escape: html.unescape(escape[0]), cell)
        # The whole cell is checked first, since a slash as the separator would part "N/A".
        parts = [] if _NO_VALUE.fullmatch(cell.strip()) else self._separator.split(cell)
        names = (_SPACES.sub(" ", part).strip() for part in parts)
        return [name for name in names if not _NO_VALUE.fullmatch(name)]

    def _fit(self, cells: Sequence[str]) -> tuple[int, int]:
        """The header is the first row with the most of the columns, and then the most cells."""
        wanted = {_key(column.header) for column in self._columns}
        return len(wanted.intersection(map(_key, cells))), len(cells) - cells.count("") > 1

    def _check_has_columns(self, headers: Sequence[str]) -> None:
        by_key = {_key(header): header.strip() for header in headers if header.strip()}
        for kind, header in self._columns:
            if _key(header) not in by_key:
                near = get_close_matches(_key(header), by_key, n=1, cutoff=0.5)
                remedy = (
                    f"The nearest is {by_key[near[0]]!r}: write that, or "
                    f"{f'{kind}={by_key[near[0]]}'!r}, in --kinds."
                    if near
                    else f"Give --kinds some of {str([*by_key.values()])[:300]}."
                )
                raise SpanloreError(
                    f"{self._source.name} has no column {header!r}. {remedy}{self._source.hint}"
                )

    def _warn_of_empty_kinds(self) -> None:
        for kind in (kind for kind, names in self._seen.items() if not names):
            logger.warning("%s has no values of the kind %r.", self._source.name, kind)


def _key(header: str) -> str:
    """`product type`, `Product_Type` and `productType` are one header."""
    return re.sub(r"[\s_-]+", "", header).casefold()
