"""Whether entities' scores say how often they are right."""

from collections.abc import Sequence

import numpy as np

from spanlore.text.document import Document

_BINS = 10


def judged(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[list[float], list[bool]]:
    """Each predicted entity's score, and whether its edges and type are right. Texts are equal."""
    scores, are_right = [], []
    for truth, answer in zip(gold, predicted, strict=True):
        right = {(each.start, each.end, each.label) for each in truth.entities}
        for each in answer.entities:
            if each.score is not None:
                scores.append(each.score)
                are_right.append((each.start, each.end, each.label) in right)
    return scores, are_right


def calibration_error(scores: Sequence[float], are_right: Sequence[bool]) -> float:
    """The gap between mean score and share right in ten bins of equal width, weighted by size."""
    bins = np.minimum((np.array(scores) * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, np.array(scores) - np.array(are_right))
    return float(np.abs(gaps).sum() / len(scores))
