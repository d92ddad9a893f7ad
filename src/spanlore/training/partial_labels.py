"""Texts that are labelled only in part: what they say of each span, and how they are scored."""

from collections.abc import Sequence
from dataclasses import replace

from spanlore.features.windows import IGNORED, Array, Window
from spanlore.heads.head import Head
from spanlore.heads.word_span import span_edges
from spanlore.text.document import Document, Entity, Span

UNKNOWN = "<unknown>"  # The label of a stretch of words in which any span may be an entity.


def known_targets(head: Head, window: Window, spans: Sequence[Span], is_partial: bool) -> Array:
    """The head's targets, with `IGNORED` for each span of which nothing is known.

    Those are the spans inside an unknown stretch, and if the window `is_partial`, all that touch no
    labelled one. Only the heads that score spans of words can learn from such labels.
    """
    labelled = [span for span in spans if span.label != UNKNOWN]
    targets = head.targets(window, labelled)
    if not is_partial and len(labelled) == len(spans):
        return targets
    firsts, lasts = span_edges(window.word_count, head.settings.max_width)
    is_unknown = (firsts >= 0) & is_partial
    for span in spans:
        if span.label == UNKNOWN:
            is_unknown |= (firsts >= span.first) & (lasts <= span.last)
        else:
            is_unknown &= (firsts > span.last) | (lasts < span.first)
    targets[is_unknown] = IGNORED
    return targets


def comparable(
    gold: Sequence[Document], predicted: Sequence[Document], is_partial: bool
) -> tuple[list[Document], list[Document]]:
    """Both without the unknown stretches, and without the predictions that nothing can judge."""
    known, judged = [], []
    for truth, answer in zip(gold, predicted, strict=True):
        labelled = [each for each in truth.entities if each.label != UNKNOWN]
        unknown = [each for each in truth.entities if each.label == UNKNOWN]
        entities = [each for each in answer.entities if not lies_in(each, unknown)]
        if is_partial and labelled:
            entities = [each for each in entities if touches(each, labelled)]
        known.append(replace(truth, entities=labelled))
        judged.append(replace(answer, entities=entities))
    return known, judged


def lies_in(entity: Entity, others: Sequence[Entity]) -> bool:
    return any(each.start <= entity.start and entity.end <= each.end for each in others)


def touches(entity: Entity, others: Sequence[Entity]) -> bool:
    return any(each.start < entity.end and entity.start < each.end for each in others)
