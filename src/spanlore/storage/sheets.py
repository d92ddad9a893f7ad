"""The rows of a CSV, TSV or Excel file, as strings."""

import csv
import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from spanlore.errors import SpanloreError, first_line
from spanlore.storage.source import MAX_TEXT, Line, Row, Source

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES = 50


def csv_rows(
    source: Source, lines: Iterator[Line], separator: str | None = None, header: str = "text"
) -> Iterator[Row]:
    """Each row with the line on which it starts. Under a lone `header`, nothing parts cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    texts = (text for _, text in lines)
    sample = list(islice(texts, _SAMPLE_LINES))
    is_single = sample and sample[0].strip(' "\n').casefold() == header.casefold()
    separator = _NO_SEPARATOR if is_single else separator or _separator(sample)
    reader = csv.reader(chain(sample, texts), delimiter=separator, strict=True)
    while True:
        line = reader.line_num + 1
        with source.record():
            try:
                cells = next(reader, None)
            except csv.Error as error:
                raise source.error(
                    line,
                    f"the row from here to line {reader.line_num} is not valid CSV ({error}). "
                    "Close its quotation mark, and double those inside a cell.",
                ) from None
            if cells is None:
                return
            if not (line == 1 and cells[:1] and cells[0].startswith("sep=")):  # A hint to Excel.
                yield line, cells


def excel_rows(source: Source, sheet: str | None) -> Iterator[Row]:
    """The rows of the named sheet, or else of the first."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(source.path) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise SpanloreError(
                    f"{source.name} has no sheet {sheet!r}. Choose one of "
                    f"{', '.join(book.sheet_names)}."
                )
            cells = book.get_sheet_by_name(sheet or book.sheet_names[0])
    except (CalamineError, OSError) as error:
        raise SpanloreError(
            f"{source.name} does not open as a spreadsheet ({first_line(error)}). "
            "Check the path, or save it again as XLSX or CSV."
        ) from None
    if cells.start is not None:
        for line, row in enumerate(cells.iter_rows(), 1):
            yield line, [_as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _separator(sample: Sequence[str]) -> str:
    """The separator that gives the most rows one width.

    `csv.Sniffer` fails on title rows, and on the commas that texts are full of.
    """

    def fit(separator: str) -> tuple[int, bool]:
        try:
            rows = [row for row in csv.reader(sample, delimiter=separator) if row]
        except csv.Error:
            return 0, False
        width, rows_alike = Counter(map(len, rows)).most_common(1)[0] if rows else (1, 0)
        return (rows_alike, len(rows[0]) == width) if width > 1 else (0, False)

    return max(_SEPARATORS, key=fit)
