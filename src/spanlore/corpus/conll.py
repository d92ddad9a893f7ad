"""Files of one word a row: CoNLL in its many dialects, and the same in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spanlore.corpus.layout import DOCUMENT_START, SENTENCE_ID, Layout, find_layout
from spanlore.corpus.tags import OUTSIDE, is_prefixed, is_tag, spans_from_tags
from spanlore.errors import SpanloreError
from spanlore.storage.source import Line, Row, Source
from spanlore.text.document import Document, Origin

SAMPLE_ROWS = 5000
MAX_WORDS = 1_000_000


def split_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """Cells are parted by tabs if the line has one, else by spaces. No other blank parts them."""
    for number, line in lines:
        line = line.rstrip(" \t\r\n")
        if "\t" in line:
            yield number, [cell.strip(" ") for cell in line.split("\t")]
        else:
            yield number, [cell for cell in line.split(" ") if cell]


def read_rows(
    source: Source, rows: Iterator[Row], columns: str | None, *, labelled: bool
) -> Iterator[Document]:
    """One document a sentence. Unless `labelled`, tags are neither needed nor read."""
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(any(cells) for _, cells in sample):
        return
    layout = find_layout(source, sample, columns, labelled=labelled)
    sentences = _sentences(source, chain(sample, rows), layout)
    for count, (comment, words) in enumerate(sentences, 1):
        with source.record():
            for row in words:
                _check(source, row, layout, labelled)
            column = layout.tag if labelled else None
            tags = [] if column is None else [cells[column] for _, cells in words]
            identifier, meta = _header_fields(comment)
            yield Document.from_words(
                [cells[layout.word] for _, cells in words],
                spans_from_tags(tags),
                id=identifier or str(count),
                meta=meta,
                origin=Origin(source.name, words[0][0], [line for line, _ in words]),
            )


def _sentences(
    source: Source, rows: Iterable[Row], layout: Layout
) -> Iterator[tuple[str, list[Row]]]:
    """Each sentence's `# id` line and its rows."""
    comment, key = "", ""
    words: list[Row] = []
    for line, cells in rows:
        is_blank = not any(cells) or DOCUMENT_START in cells[: layout.word + 1]
        is_comment = not is_blank and _is_comment(cells, layout)
        is_id = is_comment and SENTENCE_ID.match(" ".join(cells)) is not None
        previous = key
        if layout.sentence is not None and len(cells) == layout.width:
            key = cells[layout.sentence] or key
        if words and (is_blank or is_id or key != previous):
            yield comment, words
            comment, words = "", []
        if is_id:
            comment = " ".join(cells)
        elif not is_blank and not is_comment and line > layout.header:
            words.append((line, cells))
            if len(words) > MAX_WORDS:
                raise source.error(
                    words[0][0],
                    f"the sentence has over {MAX_WORDS:,} words. Part sentences by blank lines.",
                )
    if words:
        yield comment, words


def _is_comment(cells: list[str], layout: Layout) -> bool:
    """`#` and `#tbt` are words when their row has the shape of a word's."""
    if not cells[0].startswith("#"):
        return False
    if len(cells) != layout.width or layout.word > 0:
        return True
    if layout.tag is not None:
        tag = cells[layout.tag]
        if tag == OUTSIDE or is_prefixed(tag) or tag in layout.bare_labels:
            return False
    return cells[0] == "#" and any(cell not in ("_", "-") for cell in cells[1:])


def _check(source: Source, row: Row, layout: Layout, labelled: bool) -> None:
    line, cells = row
    source.check_text(line, "".join(cells))
    if len(cells) != layout.width:
        raise source.error(
            line,
            f"{' '.join(cells)[:60]!r} has {len(cells)} columns where other lines have "
            f"{layout.width}. Correct or remove the line; a word with a space needs tabs as "
            "separators.",
        )
    if not labelled:
        return
    if layout.tag is None:
        raise SpanloreError(
            f"{source.name} has no column of tags such as O and B-PER. Give a labelled file with "
            "one word a line, or name the columns with --columns."
        )
    if not is_tag(cells[layout.tag]):
        raise source.error(line, f"{cells[layout.tag]!r} is no tag. Write O, or one like B-PER.")


def _header_fields(comment: str) -> tuple[str | None, dict[str, Any]]:
    match = SENTENCE_ID.match(comment)
    if not match:
        return None, {}
    meta: dict[str, Any] = dict(re.findall(r"(\w+)=(\S+)", match[2]))
    if "domain" in meta:
        meta["lang"] = meta.pop("domain")
    if "corrupt" in meta:
        meta["noisy"] = meta.pop("corrupt").lower() == "true"
    return match[1], meta
