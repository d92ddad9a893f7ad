"""JSON Lines, and the JSON arrays that Label Studio exports."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

from spanlore.corpus.records import is_accepted, to_document
from spanlore.corpus.source import Line, Source
from spanlore.errors import SpanloreError
from spanlore.text.alignment import check_entities
from spanlore.text.document import Document, Origin

_SPACE = re.compile(r"\s*")

logger = logging.getLogger(__name__)


def read_json(
    source: Source, lines: Iterator[Line], text_key: str | None, *, labelled: bool
) -> Iterator[Document]:
    left_out = 0
    for number, (origin, record) in enumerate(_records(source, lines), 1):
        with source.record():
            record = _parse(source, origin.line, record) if origin.record is None else record
            if not isinstance(record, dict):
                raise SpanloreError(f'{origin}: a record is an object, such as {{"text": "…"}}.')
            source.check_text(origin.line, json.dumps(record, ensure_ascii=False))
            if labelled and not is_accepted(record):
                left_out += 1
                continue
            try:
                document = to_document(record, text_key, labelled=labelled)
            except ValueError as error:
                raise SpanloreError(f"{origin}: {error}") from None
            source.check_length(origin.line, document.text)
            identifier = str(number) if document.id is None else document.id
            document = replace(document, id=identifier, origin=origin)
            check_entities(document)
            yield document
    if left_out:
        logger.warning("%s: left out %d records with no accepted answer.", source.name, left_out)


def _records(source: Source, lines: Iterator[Line]) -> Iterator[tuple[Origin, Any]]:
    """Each line that is not blank, or the parsed items if the file is one array."""
    for number, line in lines:
        if not line.strip():
            continue
        rest = chain([(number, line)], lines)
        if line.lstrip().startswith("["):
            yield from _items(source, number, "".join(line for _, line in rest))
        else:
            yield from ((Origin(source.name, at), line) for at, line in rest if line.strip())


def _items(source: Source, line: int, text: str) -> Iterator[tuple[Origin, Any]]:
    """The items of an array, each with the line on which it starts."""
    items = _parse(source, line, text)
    decoder, position, counted = json.JSONDecoder(), text.index("["), 0
    for number, item in zip(count(1), items):
        position = _past_space(text, position + 1)
        line, counted = line + text.count("\n", counted, position), position
        yield Origin(source.name, line, record=number), item
        position = _past_space(text, decoder.raw_decode(text, position)[1])


def _past_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _parse(source: Source, line: int, text: str) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise source.error(
            line + error.lineno - 1,
            f"not valid JSON at column {error.colno} ({error.msg}). Write one record a line, "
            "or one array of records.",
        ) from None
    except (ValueError, RecursionError):
        raise source.error(
            line, "the JSON is nested too deeply, or a number is too long."
        ) from None
