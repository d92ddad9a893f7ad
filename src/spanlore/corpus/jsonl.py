"""JSON Lines, and the JSON arrays that Label Studio exports."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from spanlore.corpus.records import is_accepted, to_document
from spanlore.errors import SpanloreError
from spanlore.storage.json_records import json_records
from spanlore.storage.source import Line, Source
from spanlore.text.alignment import check_entities
from spanlore.text.document import Document, Origin

logger = logging.getLogger(__name__)


def read_json(
    source: Source, lines: Iterator[Line], text_key: str | None, *, labelled: bool
) -> Iterator[Document]:
    return read_records(source, json_records(source, lines), text_key, labelled=labelled)


def read_records(
    source: Source,
    records: Iterable[tuple[int, int | None, Any]],
    text_key: str | None,
    *,
    labelled: bool,
) -> Iterator[Document]:
    """Each record comes after its line, and its position if it is in an array."""
    kept = left_out = 0
    for line, position, record in records:
        origin = Origin(source.name, line, record=position)
        with source.record():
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
            number = kept + left_out + source.skipped + 1
            identifier = str(number) if document.id is None else document.id
            document = replace(document, id=identifier, origin=origin)
            check_entities(document)
            kept += 1
            yield document
    if left_out:
        logger.warning("%s: left out %d records with no accepted answer.", source.name, left_out)
