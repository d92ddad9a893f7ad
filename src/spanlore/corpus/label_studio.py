"""Predictions as Label Studio tasks, and the interface in which they are corrected."""

import json
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any
from xml.sax.saxutils import quoteattr

from spanlore.text.document import Document, Entity
from spanlore.text.markup import hue_of
from spanlore.version import __version__

_LABELS, _TEXT = "label", "text"  # As in Label Studio's own template for named entities.
_ANSWERS = ("entities", "annotations", "predictions")


def task_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One JSON array, with a task a line."""
    yield "["
    for number, document in enumerate(documents):
        yield ("," if number else "") + "\n" + json.dumps(_task(document), ensure_ascii=False)
    yield "\n]\n"


def labelling_config(labels: Iterable[str]) -> str:
    choices = (
        f'    <Label value={quoteattr(label)} background="hsl({hue_of(label)}, 70%, 50%)"/>'
        for label in labels
    )
    return "\n".join(
        [
            "<View>",
            f'  <Labels name="{_LABELS}" toName="{_TEXT}">',
            *choices,
            "  </Labels>",
            f'  <Text name="{_TEXT}" value="$text"/>',
            "</View>",
        ]
    )


def _task(document: Document) -> dict[str, Any]:
    data = {key: value for key, value in document.to_dict().items() if key not in _ANSWERS}
    prediction: dict[str, Any] = {
        "model_version": f"spanlore {__version__}",
        "result": [_region(at, entity) for at, entity in enumerate(document.entities, 1)],
    }
    if scores := [each.score for each in document.entities if each.score is not None]:
        prediction["score"] = round(fmean(scores), 4)
    return {"data": data, "predictions": [prediction]}


def _region(number: int, entity: Entity) -> dict[str, Any]:
    value = {"start": entity.start, "end": entity.end, "text": entity.text}
    return {
        "id": f"entity{number}",
        "type": "labels",
        "from_name": _LABELS,
        "to_name": _TEXT,
        "value": value | {"labels": [entity.label]},
    } | ({} if entity.score is None else {"score": round(entity.score, 4)})
