"""From entities with offsets to spans of words."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from spanlore.errors import SpanloreError
from spanlore.text.document import Document, Span, offsets_of, place_of
from spanlore.text.words import Offsets


def check_entities(document: Document) -> None:
    """Refuse entities that lie outside the text or overlap."""
    entities = sorted(document.entities, key=lambda entity: (entity.start, entity.end))
    for entity in entities:
        if not 0 <= entity.start <= entity.end <= len(document.text):
            raise SpanloreError(
                f"{place_of(document)}: the {entity.label} span {entity.start}-{entity.end} does "
                f"not lie within its text of {len(document.text)} characters. Correct its offsets."
            )
    for left, right in pairwise(entities):
        if right.start < left.end:
            raise SpanloreError(
                f"{place_of(document)}: the spans {left.start}-{left.end} ({left.text!r}) and "
                f"{right.start}-{right.end} ({right.text!r}) overlap. Keep one of them."
            )


def words_and_spans(document: Document) -> tuple[list[Offsets], list[Span]]:
    """The document's words and its entities as spans. A word is cut where an entity's edge is."""
    cuts = sorted({edge for entity in document.entities for edge in (entity.start, entity.end)})
    words: list[Offsets] = []
    for start, end in offsets_of(document):
        words += pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
    starts, ends = [start for start, _ in words], [end for _, end in words]
    spans = (
        Span(bisect_left(starts, entity.start), bisect_right(ends, entity.end) - 1, entity.label)
        for entity in document.entities
    )
    return words, sorted(span for span in spans if span.first <= span.last)
