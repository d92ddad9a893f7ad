"""The rows of a catalogue as records, by its headers or by `--columns`."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from lxml import etree

from spanlore.errors import SpanloreError
from spanlore.knowledge.sources.records import FACT_COLUMNS, FIELDS, Record
from spanlore.storage.source import Row, Source

MAX_TITLE_ROWS = 20
_FIELDS = (*FIELDS, *FACT_COLUMNS)
_USUAL_HEADERS = {
    "title": ("name",),
    "text": ("description", "body (html)"),
    "kind": ("type", "category"),
    "aliases": ("alias", "synonyms"),
    "lang": ("language",),
}
# Shopify's older and newer name for the column that joins the rows of one product.
_HANDLES = ("handle", "url handle")
# Beside a handle, any of these headers shows that the table is Shopify's.
_SHOPIFY_HEADERS = {"body (html)", "url handle", "vendor", "option1 value", "variant sku"}

_BLOCKS = "p|div|br|hr|li|dt|dd|tr|td|th|h[1-6]|ul|ol|table|blockquote"
_BLOCK_EDGE = re.compile(rf"</?(?:{_BLOCKS})\b", re.IGNORECASE)
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)  # lxml drops whatever follows it.
_SURELY_HTML = re.compile(rf"</(?:{_BLOCKS}|span|strong|em|[abi])>|<br\s*/?>", re.IGNORECASE)

logger = logging.getLogger(__name__)


class _Layout(NamedTuple):
    """The rows before the data, each column's name, and the columns of fields and of a handle."""

    skipped: int
    headers: Sequence[str]
    positions: Mapping[str, int]
    handle: int | None = None


def parse_columns(mapping: str | None) -> dict[str, str]:
    """`title=Product,text=Blurb` as the header of each field."""
    columns = {}
    for pair in re.split(r",(?=[^,=]*=)", mapping) if mapping else ():
        field, _, header = (part.strip() for part in pair.partition("="))
        if not header or not (field.startswith("titles.") or field in set(_FIELDS) - {"titles"}):
            raise SpanloreError(
                f"--columns cannot have {pair!r}. Write FIELD=HEADER, such as title=Product,"
                f"text=Blurb. The fields are {', '.join(_FIELDS).replace('titles', 'titles.LANG')}."
            )
        columns[field] = header
    return columns


class Catalogue:
    """Reads one table. `variants` counts the rows that added nothing to the product above them."""

    def __init__(
        self, source: Source, columns: Mapping[str, str], alias_separator: str | None = None
    ) -> None:
        self._source, self._columns = source, columns
        self._separators = dict.fromkeys(("links", "infobox"), list_separator(None))
        self._separators["aliases"] = list_separator(alias_separator)
        self._handle, self._product = "", dict[str, str]()
        self.variants = 0

    def records(self, rows: Iterator[Row]) -> Iterator[Record]:
        """A record for each row of data, with the cells that no field uses."""
        rows = (row for row in rows if any(cell.strip() for cell in row[1]))
        if not (top := list(islice(rows, MAX_TITLE_ROWS))):
            return
        layout = _layout(self._source, top, self._columns)
        headers = layout.headers
        used = {at for field, at in layout.positions.items() if field not in FACT_COLUMNS}
        others = [(header, at) for at, header in enumerate(headers) if at not in used]
        for line, row in chain(top[layout.skipped :], rows):
            with self._source.record():
                cells = checked_cells(self._source, line, row, len(headers))
                fields = {field: cells[at] for field, at in layout.positions.items()}
                if layout.handle is not None:
                    fields = self._of_product(line, cells[layout.handle], fields)
                if fields:
                    unused = {header: cells[at] for header, at in others if cells[at]}
                    yield Record(line, self._value(fields, layout.handle is not None), unused)

    def _of_product(self, line: int, handle: str, fields: dict[str, str]) -> dict[str, str]:
        """The fields of a row of Shopify's, or none if they are just those of its product.

        A product's further variants and images follow it with the same handle and blank cells.
        """
        if not handle or handle != self._handle:
            if handle and not fields["title"]:
                raise self._source.error(
                    line,
                    "the row has no title, and does not follow a product with the handle "
                    f"{handle[:100]!r}. Give it a title, or move it below its product.",
                )
            self._handle, self._product = handle, fields
            return fields
        filled = {field: cell or self._product[field] for field, cell in fields.items()}
        if any(filled[each] != self._product[each] for each in filled.keys() - FACT_COLUMNS):
            return filled
        self.variants += 1
        return {}

    def _value(self, fields: Mapping[str, str], is_shopify: bool) -> dict[str, Any]:
        """The fields as an entry in JSON has them."""
        value: dict[str, Any] = {"titles": {}}
        for field, cell in fields.items():
            if field.startswith("titles."):
                value["titles"][field.removeprefix("titles.")] = cell
            elif field in self._separators:
                value[field] = self._separators[field].split(cell)
            elif field == "text" and (is_shopify or _SURELY_HTML.search(cell)):
                value[field] = _html_text(cell)
            else:
                value[field] = cell
        return value


def list_separator(given: str | None) -> re.Pattern[str]:
    """What parts the items in a cell. A line break always does."""
    return re.compile(f"{re.escape(given)}|\n" if given else r"[|;\n]")


def checked_cells(source: Source, line: int, cells: Sequence[str], width: int) -> list[str]:
    """The row's cells, trimmed, and one for each column."""
    source.check_text(line, "".join(cells))
    if any(cells[width:]):
        raise source.error(
            line,
            f"the row has {len(cells)} cells, but the table has {width} columns. Put a "
            "text that holds the separator in quotation marks.",
        )
    return [cell.strip() for cell in cells] + [""] * (width - len(cells))


def _html_text(html: str) -> str:
    """The words that a browser would show, on one line."""
    spaced = _BLOCK_EDGE.sub(r" \g<0>", _PAGE_END.sub(" ", html))
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"<body>{spaced}".encode(), parser)
    etree.strip_elements(root, "script", "style", "title", with_tail=False)
    return " ".join(etree.tostring(root, method="text", encoding="unicode").split())


def _layout(source: Source, top: Sequence[Row], columns: Mapping[str, str]) -> _Layout:
    """Find the header among the first rows, unless `columns` gives numbers."""
    if "title" in columns and all(h.isdecimal() and int(h) > 0 for h in columns.values()):
        return _numbered_layout(source, top, columns)
    for skipped, (line, cells) in enumerate(top, 1):
        folded = [cell.strip().casefold() for cell in cells]
        positions = _positions(folded, columns)
        if "title" not in positions:
            continue
        if missing := [header for field, header in columns.items() if field not in positions]:
            raise source.error(line, f"there is no column {missing[0]!r}. Check --columns.")
        handles = (folded.index(header) for header in _HANDLES if header in folded)
        handle = next(handles, None) if _SHOPIFY_HEADERS.intersection(folded) else None
        used = {*positions.values(), handle}
        if unused := [cell for at, cell in enumerate(cells) if cell.strip() and at not in used]:
            logger.warning(
                "%s: not using the columns %s. --columns maps them.", source.name, str(unused)[:200]
            )
        return _Layout(skipped, _column_names(cells), positions, handle)
    widest = max((cells for _, cells in top), key=lambda cells: sum(map(bool, cells)))
    raise SpanloreError(
        f"{source.name} has no column {columns.get('title', 'title')!r}; its header seems to be "
        f"{str(widest)[:200]}. Name the column of titles with --columns title=HEADER, or with "
        f"title=1 if the table has no header.{source.hint}"
    )


def _numbered_layout(source: Source, top: Sequence[Row], columns: Mapping[str, str]) -> _Layout:
    """The layout of a table without a header. A field beyond its last column stays empty."""
    width = max(len(cells) for _, cells in top)
    positions = {field: int(at) - 1 for field, at in columns.items() if int(at) <= width}
    if "title" not in positions:
        raise SpanloreError(f"{source.name} has only {width} column(s). Check --columns.")
    return _Layout(0, _column_names([""] * width), positions)


def _column_names(headers: Sequence[str]) -> list[str]:
    """Each column's header, or its number where the header is blank or repeats an earlier one."""
    names: dict[str, None] = {}
    for number, header in enumerate(map(str.strip, headers), 1):
        name = header if header and header not in names else f"column {number}"
        while name in names:
            name += "'"
        names[name] = None
    return list(names)


def _positions(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    """The column of each field: the one that `columns` names, or else one with a usual header."""
    given = {f: headers.index(h.casefold()) for f, h in columns.items() if h.casefold() in headers}
    positions = dict(given)
    for field in (*_FIELDS, *(header for header in headers if header.startswith("titles."))):
        for header in (field, *_USUAL_HEADERS.get(field, ())):
            is_free = header in headers and headers.index(header) not in given.values()
            if is_free and field not in columns and field != "titles":
                positions.setdefault(field, headers.index(header))
    return positions
