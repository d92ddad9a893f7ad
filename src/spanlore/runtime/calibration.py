"""Platt scaling: a score of 0.8 is to mean that 8 in 10 such entities have right edges and type."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from spanlore.text.document import Entity

_EDGE = 1e-6
_PULL = 2.0  # Towards changing nothing, which matters on a dev set of a few entities.
_STEPS = 50
_LEAST_SLOPE = 0.05  # The order of scores never changes.


class Curve(BaseModel):
    """sigmoid(slope * logit(score) + shift)."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    slope: float = Field(default=1.0, gt=0)
    shift: float = 0.0

    def __call__(self, score: float) -> float:
        return (1 + math.tanh((self.slope * _logit(score) + self.shift) / 2)) / 2

    def applied(self, entity: Entity) -> Entity:
        """Its alternatives keep their shares of what the score leaves, and stay below it."""
        if entity.score is None:
            return entity
        score = self(entity.score)
        scale = (1 - score) / max(1 - entity.score, _EDGE)
        others = tuple((label, min(scale * each, score)) for label, each in entity.alternatives)
        return replace(entity, score=score, alternatives=others)

    @classmethod
    def fitted(cls, scores: Sequence[float], are_right: Sequence[bool]) -> "Curve":
        """Logistic regression, by steps that bound its curvature and so cannot overshoot."""
        inputs = np.stack([list(map(_logit, scores)), np.ones(len(scores))], axis=1)
        start = weights = np.array([1.0, 0.0])
        curvature = inputs.T @ inputs / 4 + _PULL * np.eye(2)
        for _ in range(_STEPS):
            errors = (1 + np.tanh(inputs @ weights / 2)) / 2 - np.array(are_right, dtype=float)
            gradient = inputs.T @ errors + _PULL * (weights - start)
            weights = weights - np.linalg.solve(curvature, gradient)
        return cls(slope=max(weights[0], _LEAST_SLOPE), shift=weights[1])


class Calibration(BaseModel):
    """`informed` is for a large knowledge base, and `plain` for a small one or none."""

    model_config = ConfigDict(frozen=True)

    plain: Curve
    informed: Curve


def _logit(score: float) -> float:
    score = min(max(score, _EDGE), 1 - _EDGE)
    return math.log(score / (1 - score))
