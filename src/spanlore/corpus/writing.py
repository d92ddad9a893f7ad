"""Documents as JSON Lines, CoNLL, bare tags, CSV or Label Studio tasks."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal

from spanlore.corpus.csv_output import csv_lines
from spanlore.corpus.label_studio import task_lines
from spanlore.corpus.tags import tags_from_spans
from spanlore.errors import SpanloreError
from spanlore.storage.files import replacing
from spanlore.text.alignment import words_and_spans
from spanlore.text.document import Document

FileFormat = Literal["jsonl", "conll", "tags", "csv", "label-studio"]
Writer = Callable[[Iterable[Document]], Iterator[str]]

_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # Legal in JSON, but `splitlines` cuts at them.


def write(
    documents: Iterable[Document], path: str | os.PathLike[str], *, format: FileFormat | None = None
) -> None:
    """Write documents in UTF-8, by default in the format that the extension names.

    The file appears whole or not at all.
    """
    name = format or Path(path).suffix.lower().removeprefix(".")
    if name not in WRITERS:
        raise SpanloreError(
            f"{path}: cannot write the format {name!r}. Use one of {', '.join(WRITERS)} as the "
            "extension or as --format."
        )
    write_chunks(WRITERS[name](documents), Path(path))


def write_chunks(chunks: Iterable[str], path: Path) -> None:
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(chunks)


def json_lines(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        line = json.dumps(document.to_dict(), ensure_ascii=False)
        yield _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def conll_lines(documents: Iterable[Document]) -> Iterator[str]:
    """MultiCoNER's form. A line whose word or tag has a space is parted by tabs instead."""
    for number, document in enumerate(documents, 1):
        identifier = "" if document.id is None else "_".join(str(document.id).split())
        header = [f"# id {identifier or number}"]
        if document.lang:
            header.append(f"domain={'_'.join(document.lang.split())}")
        if "noisy" in document.meta:
            header.append(f"corrupt={document.meta['noisy']}")
        rows = (
            ("\t" if " " in word + tag or not word else " ").join((word, "_", "_", tag))
            for word, tag in _tagged_words(document)
        )
        yield "\n".join(["\t".join(header), *rows]) + "\n\n"


def tag_lines(documents: Iterable[Document]) -> Iterator[str]:
    """The shared task's submission form: one tag a line, and a blank line after a sentence."""
    for document in documents:
        yield "".join(f"{tag}\n" for _, tag in _tagged_words(document)) + "\n"


def _tagged_words(document: Document) -> Iterator[tuple[str, str]]:
    words, spans = words_and_spans(document)
    for (start, end), tag in zip(words, tags_from_spans(spans, len(words)), strict=True):
        yield re.sub("[\t\r\n]", " ", document.text[start:end]), tag


WRITERS: dict[str, Writer] = {
    "jsonl": json_lines,
    "conll": conll_lines,
    "tags": tag_lines,
    "csv": csv_lines,
    "label-studio": task_lines,
}
