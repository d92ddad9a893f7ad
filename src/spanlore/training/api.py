"""`train` and `export`. PyTorch is imported only once the input has passed its checks."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spanlore.errors import SpanloreError, needs_extra
from spanlore.runtime.folder import MANIFEST, ModelFolder
from spanlore.runtime.loading import load
from spanlore.runtime.manifest import Precision
from spanlore.runtime.recognizer import Recognizer
from spanlore.storage.folders import writing_to
from spanlore.text.document import Document
from spanlore.training.data import prepare
from spanlore.training.reach import out_of_reach
from spanlore.training.recipe import DEFAULT_RECIPE, load_recipe

logger = logging.getLogger(__name__)


def train(
    documents: Iterable[Document],
    *,
    output: str | os.PathLike[str],
    dev: Iterable[Document] | None = None,
    recipe: str | os.PathLike[str] = DEFAULT_RECIPE,
    encoder: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
) -> Recognizer:
    """Train a model into the folder `output`, and return it loaded for the CPU.

    `settings` override the recipe's. Without `dev`, a share of `documents` is held out.
    `resume` goes on with a run that was stopped, given the same data and settings.
    """
    overrides = dict(settings or {}) | ({"encoder": os.fspath(encoder)} if encoder else {})
    resolved = load_recipe(recipe, overrides)
    data = prepare(documents, dev, resolved)
    for limit in out_of_reach([*data.train, *data.dev], resolved):
        logger.warning("%s", limit)
    with needs_extra("train", "Training"):
        from spanlore.training.run import run
    run(data, resolved, Path(output), resume=resume, device=device)
    return load(Path(output))


def export(
    model: str | os.PathLike[str],
    *,
    precision: Precision = "int8",
    output: str | os.PathLike[str] | None = None,
) -> None:
    """Export a trained model to ONNX, in its own folder.

    With `output`, write a copy for deployment there instead, without the PyTorch weights.
    """
    if precision not in ("int8", "float"):
        raise SpanloreError(f"{precision!r} is no precision. Use int8 or float.")
    source = ModelFolder.open(Path(model))
    with needs_extra("train", "Exporting"):
        from spanlore.training.publishing import publish_model
    target = Path(model if output is None else output)
    with writing_to(target, marks=(MANIFEST,)):
        publish_model(source, target, precision, weights=False)
