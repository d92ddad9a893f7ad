"""Documents as JSON Lines, CoNLL, bare tags, CSV, Parquet or Label Studio tasks.

Excel opens the CSV correctly, and no cell of it is a live formula.
"""

import csv
import datetime
import io
import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from pydantic_core import to_jsonable_python

from spanlore.corpus.label_studio import to_task
from spanlore.corpus.tags import tags_from_spans
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_folders, replacing
from spanlore.storage.records import write_parquet
from spanlore.storage.source import COMPRESSIONS
from spanlore.text.document import Document, words_and_spans

_COLUMNS = ("id", "text", "entity", "label", "start", "end", "score", "entry_id", "entry_title")
# These follow a record's other keys, whose columns keep the places that they have always had.
_LAST_COLUMNS = ("entity_source", "entity_value", "entry_score")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_MAX_CELL = 32_000  # Excel breaks the row at a cell of over 32,767 characters.
_ROWS_FOR_HEADER = 100

FileFormat = Literal["jsonl", "conll", "tags", "csv", "label-studio", "parquet"]
Writer = Callable[[Iterable[Document]], Iterator[str]]

# What a file's extension promises. The last two rows are never written, and so are refused.
_EXTENSIONS = {
    "jsonl": ".jsonl .ndjson",
    "conll": ".conll .conll03 .conll2003 .iob .iob2 .bio",
    "tags": ".tags",
    "csv": ".csv",
    "label-studio": ".label-studio",
    "parquet": ".parquet .pq",
    "html": ".html .htm",
    "spreadsheet": ".xlsx .xlsm .xlsb .xls .ods .tsv",
    "other": ".ann .arrow .avro .bmes .conllu .db .docx .feather .orc .pdf .pickle .pkl .spacy "
    ".sqlite .xml .yaml .yml .7z .lz4 .tar .tgz .zip .zst",
}
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # Legal in JSON, but `splitlines` cuts at them.
_PARQUET_COLUMNS = {
    "id": None,
    "text": "",
    "entities": [{"start": 0, "end": 0, "text": "", "label": ""}],
}

logger = logging.getLogger(__name__)


def write(
    documents: Iterable[Document], path: str | os.PathLike[str], *, format: FileFormat | None = None
) -> None:
    """Write documents in UTF-8, by default in the format that the extension names.

    A name that ends in `.gz`, `.bz2` or `.xz` is compressed. The file appears whole or not at all.
    """
    path = Path(path)
    protect_folders(path)
    kind = format or format_of(path)
    if kind == "parquet":
        if path.suffix.lower() in COMPRESSIONS:
            raise SpanloreError(f"{path}: Parquet compresses itself. Leave out {path.suffix}.")
        with replacing(path) as draft:
            write_parquet(json_lines(map(_with_text_values, documents)), draft, _PARQUET_COLUMNS)
    elif kind in WRITERS:
        write_chunks(WRITERS[kind](documents), path)
    else:
        raise unwritable(path, kind)


def _with_text_values(document: Document) -> Document:
    """Values that are objects become JSON, since a field of Parquet has only one type."""
    entities = [
        replace(each, value=_json(each.value)) if isinstance(each.value, dict) else each
        for each in document.entities
    ]
    return replace(document, entities=entities)


def format_of(path: Path) -> str | None:
    """The format that a file's name promises, whether or not it can be written."""
    name = path.stem if path.suffix.lower() in COMPRESSIONS else path.name
    suffix = Path(name.lower().removesuffix(".txt")).suffix
    return next((kind for kind, ends in _EXTENSIONS.items() if suffix in ends.split()), None)


def unwritable(path: Path, kind: str | None) -> SpanloreError:
    """The error for a format that is not written."""
    if kind == "spreadsheet":
        return SpanloreError(f"{path}: this format is not written. Excel opens --output FILE.csv.")
    return SpanloreError(
        f"{path}: cannot write this format. Use one of {', '.join(WRITERS)} or parquet as the "
        "extension or as --format."
    )


def write_chunks(chunks: Iterable[str], path: Path) -> None:
    """Write text as UTF-8, compressed if the name says so."""
    compress = COMPRESSIONS.get(path.suffix.lower())
    # Opened by its descriptor, the draft has no name that gzip could put into its header.
    with (
        replacing(path) as draft,
        draft.open("wb") as named,
        open(named.fileno(), "wb", closefd=False) as raw,
        compress(raw, "wb") if compress else raw as file,
    ):
        file.writelines(chunk.encode(errors="backslashreplace") for chunk in chunks)


def _json(value: object) -> str:
    """Valid JSON for any value: NaN becomes null, and a date or the like a string."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        plain = to_jsonable_python(value, inf_nan_mode="null", bytes_mode="base64", fallback=str)
        return json.dumps(plain, ensure_ascii=False)


def json_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One record a line."""
    for document in documents:
        line = _json(document.to_dict())
        yield _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def task_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One JSON array, with a Label Studio task a line."""
    yield "["
    for number, document in enumerate(documents):
        yield ("," if number else "") + "\n" + _json(to_task(document))
    yield "\n]\n"


def csv_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One row an entity, and one for a text with none. Other keys follow as further columns."""
    documents = iter(documents)
    top = list(islice(documents, _ROWS_FOR_HEADER))
    keys = list(dict.fromkeys(key for document in top for key in document.meta))
    known = set(keys)
    names = [f"input_{key}" if key in _COLUMNS + _LAST_COLUMNS else key for key in keys]
    # Without the mark, Excel does not read UTF-8.
    yield "\ufeff" + csv_line([*_COLUMNS, *names, *_LAST_COLUMNS])
    for document in chain(top, documents):
        for key in document.meta.keys() - known:
            logger.warning("The key %r came too late for the CSV header. JSON Lines keeps it.", key)
            known.add(key)
        others = [document.meta.get(key) for key in keys]
        for record in [entity.to_dict() for entity in document.entities] or [{}]:
            entry = record.get("entry") or {}
            own = map(record.get, ("text", "label", "start", "end", "score"))
            first = [document.id, document.text, *own, entry.get("id"), entry.get("title")]
            last = [record.get("source"), record.get("value"), entry.get("score")]
            yield csv_line([*first, *others, *last])


def csv_line(values: Sequence[object]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(map(_cell, values))
    return buffer.getvalue()


def _cell(value: object) -> object:
    """A value that Excel shows as it is: no formula, and not too long."""
    if value is None or isinstance(value, int | float):
        return value if value == value else None  # Only NaN differs from itself.
    is_text = isinstance(value, str | datetime.date)
    text = str(value) if is_text else _json(value)
    if len(text) > _MAX_CELL:
        text = text[:_MAX_CELL] + "…"
    return f"'{text}" if _FORMULA.match(text) else text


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
