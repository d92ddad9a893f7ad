"""Finding which columns of a one-word-a-row file hold the word and the tag."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spanlore.corpus.tags import OUTSIDE, is_prefixed, is_tag
from spanlore.errors import SpanloreError
from spanlore.storage.source import Row, Source

DOCUMENT_START = "-DOCSTART-"
SENTENCE_ID = re.compile(r"#\s+(?:sent_)?id(?:\s*=\s*|\s+)(\S+)(.*)")
_WORD_HEADER = re.compile(r"(word|token|form|text)s?", re.IGNORECASE)
_TAG_HEADER = re.compile(r"((ner|ne|bio|iob|entity)[ _-]?)?(tags?|labels?)|ner?|entity", re.I)
_SENTENCE_HEADER = re.compile(r"sent(ence)?[ _-]?(#|id|no|number|idx)?", re.IGNORECASE)
_CHUNKS = {"NP", "VP", "PP", "NC", "VC", "PC"}


@dataclass(frozen=True)
class Layout:
    """Column numbers, from 0. Words start after the line `header`."""

    width: int
    word: int
    tag: int | None
    sentence: int | None = None
    header: int = 0
    bare_labels: frozenset[str] = frozenset()


def find_layout(
    source: Source, sample: Sequence[Row], columns: str | None, *, labelled: bool
) -> Layout:
    """Work out the layout from the first rows. `columns` is the user's `WORD,TAG`, from 1."""
    rows = [row for row in sample if any(row[1]) and row[1][0] != DOCUMENT_START]
    rows = [row for row in rows if not SENTENCE_ID.match(" ".join(row[1]))]
    rows = [row for row in rows if not row[1][0].startswith("#")] or rows
    header, names = _header(rows)
    cells = [cells for line, cells in rows if line > header]
    width = Counter(map(len, cells)).most_common(1)[0][0] if cells else max(len(names), 1)
    cells = [row for row in cells if len(row) == width]
    table = [[row[column] for row in cells] for column in range(width)]
    word, tag = _named(names, _WORD_HEADER), _named(names, _TAG_HEADER)
    if columns:
        word, tag = _chosen(source, columns, width)
    elif word is None or tag is None or len(names) != width:
        word = int(width > 2 and _counts_words(table[0]) and set(table[1]) != {"_"})
        candidates = _tag_columns(table, word)
        if labelled and len(candidates) > 1:
            raise SpanloreError(
                f"{source.name}: the tags could be in column "
                f"{' or '.join(str(at + 1) for at in candidates)}. Name the word's and the tag's "
                f"column, as in --columns {word + 1},{candidates[-1] + 1}."
            )
        tag = candidates[-1] if candidates else None
    if not header and tag is not None and cells and _is_heading(table[tag]):
        header = next(line for line, row in rows if len(row) == width)
    bare = frozenset(() if tag is None else (cell for cell in table[tag] if not is_prefixed(cell)))
    return Layout(width, word, tag, _named(names[:width], _SENTENCE_HEADER), header, bare)


def looks_tagged(sample: Sequence[Row]) -> bool:
    """Whether rows are words with tags, rather than a table of texts."""
    rows = [cells for _, cells in sample if any(cells) and not cells[0].startswith("#")]
    tags = [[cell for cell in cells[1:] if cell == OUTSIDE or is_prefixed(cell)] for cells in rows]
    return any(OUTSIDE in row for row in tags) and sum(map(bool, tags)) > 0.7 * len(rows)


def _header(rows: Sequence[Row]) -> Row:
    for line, cells in rows[:5]:
        if _named(cells, _WORD_HEADER) is not None and _named(cells, _TAG_HEADER) is not None:
            return line, cells
    return 0, []


def _named(names: Sequence[str], pattern: re.Pattern[str]) -> int | None:
    return next((at for at, name in enumerate(names) if pattern.fullmatch(name.strip())), None)


def _is_heading(tags: Sequence[str]) -> bool:
    """Whether the first cell is alone in being no prefixed tag, and so names the column."""
    first, *rest = tags
    labels = {tag[2:] for tag in rest if is_prefixed(tag)}
    is_bare = is_tag(first) and first != OUTSIDE and not is_prefixed(first)
    return is_bare and bool(labels) and first not in labels and _tag_share(rest) == 1


def _chosen(source: Source, columns: str, width: int) -> tuple[int, int | None]:
    numbers = [int(part) if part.strip().isdecimal() else 0 for part in columns.split(",")]
    if len(numbers) > 2 or not all(1 <= number <= width for number in numbers):
        raise SpanloreError(
            f"{source.name} has {width} columns, so --columns {columns} does not fit. "
            "Give the word's and the tag's column, counted from 1, as in --columns 1,2."
        )
    return numbers[0] - 1, numbers[1] - 1 if len(numbers) == 2 else None


def _counts_words(column: Sequence[str]) -> bool:
    numbers = sum(map(str.isdecimal, column))
    return numbers > 0.9 * len(column) and column[0] in ("0", "1")


def _tag_share(column: Sequence[str]) -> float:
    return sum(cell == OUTSIDE or is_prefixed(cell) for cell in column) / max(len(column), 1)


def _tag_columns(table: Sequence[Sequence[str]], word: int) -> list[int]:
    """The columns that could hold the tags: more than one if the file is ambiguous."""
    others = [at for at in range(word + 1, len(table)) if any(map(is_tag, table[at]))]
    found = [at for at in others if _tag_share(table[at]) > 0.6]
    found = [at for at in found if not _is_chunks(table[at])]
    found = found or [at for at in others if OUTSIDE in table[at]] or others
    found = [at for at in found if set(table[at]) != {OUTSIDE}] or found[-1:]
    return found[:1] + [at for at in found[1:] if not _is_nested(table[at], table[found[0]])]


def _is_chunks(column: Sequence[str]) -> bool:
    """CoNLL-2003 has phrase chunks, in the same notation, before its entity tags."""
    labels = [cell[2:] for cell in column if cell != OUTSIDE]
    return 2 * sum(label in _CHUNKS for label in labels) > len(labels)


def _is_nested(inner: Sequence[str], outer: Sequence[str]) -> bool:
    """Whether `inner` only repeats `outer`, or marks a few names inside its entities."""
    marked = [around != OUTSIDE for tag, around in zip(inner, outer, strict=True) if tag != OUTSIDE]
    is_sparse = len(marked) < sum(tag != OUTSIDE for tag in outer)
    return inner == outer or (is_sparse and sum(marked) >= 0.9 * len(marked))
