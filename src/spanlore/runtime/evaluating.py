"""The public `evaluate`, which takes data sets as well as documents."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from spanlore.corpus.datasets import Documents, as_documents
from spanlore.scoring import evaluation
from spanlore.text.document import Document, Entity
from spanlore.typeset.checking import label_key
from spanlore.typeset.definitions import TypeSet

logger = logging.getLogger(__name__)


def evaluate(
    gold: Documents,
    predicted: Documents,
    *,
    against: Documents | None = None,
    resamples: int = 1000,
) -> evaluation.Evaluation:
    """Score `predicted` against `gold`, sentence by sentence in order.

    With another system's predictions as `against`, `differences` says whether the two differ.
    `resamples` sizes the bootstrap behind that and the 95% intervals of F1; 0 leaves them out.
    """
    return evaluation.evaluate(
        as_documents(gold, labelled=True),
        as_documents(predicted, labelled=True),
        against=None if against is None else as_documents(against, labelled=True),
        resamples=resamples,
    )


def with_gold_labels(
    predicted: Sequence[Document], gold: Sequence[Document], types: TypeSet
) -> list[Document]:
    """The predictions with each type spelt as in the gold: `product type` as `Product_Type`."""
    labels = sorted({entity.label for document in gold for entity in document.entities})
    by_key, asked = {label_key(each): each for each in labels}, set(map(label_key, types.labels))
    if not types.keep and (missing := [each for each in labels if label_key(each) not in asked]):
        logger.warning(
            "These gold types were not asked for, and count as missed: %s.",
            ", ".join(missing)[:300],
        )
    spelt = {own: by_key.get(label_key(own), own) for own in types.labels if own not in labels}

    def respelt(entity: Entity) -> Entity:
        return replace(entity, label=spelt.get(entity.label, entity.label))

    return [replace(each, entities=tuple(map(respelt, each.entities))) for each in predicted]
