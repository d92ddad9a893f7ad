"""From the first stage to the second, which learns from predicted spans and not from the gold."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.heads.base import NO_ENTITY
from spanlore.storage.files import write_text
from spanlore.text.document import Document, Entity
from spanlore.training.data import TrainingData

logger = logging.getLogger(__name__)


def remembered(
    path: Path, documents: Sequence[Document], predict: Callable[[], Sequence[Document]]
) -> list[Document]:
    """The documents with predicted spans. A resumed run gets the very same from `path`."""
    if not path.exists():
        edges = [[(entity.start, entity.end) for entity in each.entities] for each in predict()]
        write_text(path, json.dumps(edges))
    return [
        replace(each, entities=[Entity(a, b, each.text[a:b], NO_ENTITY) for a, b in edges])
        for each, edges in zip(documents, json.loads(path.read_bytes()), strict=True)
    ]


def second_stage_data(
    data: TrainingData, train: Sequence[Document], dev: Sequence[Document]
) -> TrainingData:
    """`train` and `dev` have predicted spans. One that is not gold is to be turned down."""
    labelled = list(map(_labelled, data.train, train))
    labels = [entity.label for each in labelled for entity in each.entities]
    if not (right := len(labels) - labels.count(NO_ENTITY)):
        raise SpanloreError(
            "The first stage finds no entity in the training data, so the second has nothing to "
            "learn from. Train again into a new folder with more epochs or another learning_rate."
        )
    logger.info("The second stage learns from %d spans, %d of them gold.", len(labels), right)
    return replace(data, train=labelled, dev_spans=dev)


def _labelled(gold: Document, predicted: Document) -> Document:
    labels = {(entity.start, entity.end): entity.label for entity in gold.entities}
    entities = (
        replace(each, label=labels.get((each.start, each.end), NO_ENTITY))
        for each in predicted.entities
    )
    return replace(gold, entities=tuple(entities))
