"""Fitting a finished model's scores to how often it is right on dev."""

from collections.abc import Sequence
from pathlib import Path

from spanlore.knowledge.base import Knowledge
from spanlore.runtime.calibration import Calibration, Curve
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import assemble
from spanlore.runtime.manifest import Manifest
from spanlore.runtime.members import Hardware
from spanlore.scoring.calibration import judged
from spanlore.text.document import Document
from spanlore.training.data import TrainingData


def calibrated(output: Path, manifest: Manifest, data: TrainingData, device: str) -> Manifest:
    """The manifest's files are in `output`. It is run as users will run it, in int8 if exported."""
    folder = ModelFolder(output, manifest, output.resolve())
    base = data.retriever.base if data.retriever else None
    informed = plain = _curve(folder, base, data.dev, device)
    if base and base.is_large and not manifest.needs_knowledge:
        plain = _curve(folder, None, data.dev, device)
    return manifest.changed(calibration=Calibration(plain=plain, informed=informed))


def _curve(
    folder: ModelFolder, base: Knowledge | None, dev: Sequence[Document], device: str
) -> Curve:
    predicted = list(assemble(folder, base, Hardware(device)).tag_many(dev))
    return Curve.fitted(*judged(dev, predicted))
