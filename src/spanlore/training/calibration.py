"""Fitting a finished model's scores to how often it is right on dev."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import Hardware, load_stages
from spanlore.runtime.manifest import Calibration, Curve, Manifest, logit
from spanlore.runtime.taggers import Knowledge, tag_documents
from spanlore.scoring.outcomes import judged
from spanlore.training.data import TrainingData

_PULL = 2.0  # A prior towards changing nothing, which matters on a dev set of a few entities.
_STEPS = 50
_MIN_SLOPE = 0.05  # A positive slope keeps the order of the scores.


def calibrated(output: Path, manifest: Manifest, data: TrainingData, device: str) -> Manifest:
    """The manifest's files are in `output`. On a CPU its graphs run, as they will for users."""
    stages, _ = load_stages(ModelFolder(output, manifest, output.resolve()), Hardware(device))

    def curve(knowledge: Knowledge | None) -> Curve:
        return fitted_curve(*judged(data.dev, tag_documents(data.dev, stages, knowledge)))

    informed = plain = curve(data.knowledge)
    if data.knowledge and data.knowledge.has_encyclopaedia and not manifest.needs_knowledge:
        plain = curve(None)
    return manifest.changed(calibration=Calibration(plain=plain, informed=informed))


def fitted_curve(scores: Sequence[float], are_right: Sequence[bool]) -> Curve:
    """Logistic regression. Each step uses a bound on the curvature, and so cannot overshoot."""
    inputs = np.stack([list(map(logit, scores)), np.ones(len(scores))], axis=1)
    start = weights = np.array([1.0, 0.0])
    curvature = inputs.T @ inputs / 4 + _PULL * np.eye(2)
    for _ in range(_STEPS):
        errors = (1 + np.tanh(inputs @ weights / 2)) / 2 - np.array(are_right, dtype=float)
        gradient = inputs.T @ errors + _PULL * (weights - start)
        weights = weights - np.linalg.solve(curvature, gradient)
    return Curve(slope=max(weights[0], _MIN_SLOPE), shift=weights[1])
