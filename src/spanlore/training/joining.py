"""Joining trained models into one, stage by stage."""

import logging
from collections.abc import Sequence
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.runtime.folder import MANIFEST, ModelFolder
from spanlore.runtime.manifest import Combine, Manifest, Stage
from spanlore.storage.folders import writing_to
from spanlore.training.publishing import Publisher

logger = logging.getLogger(__name__)


def join_models(models: Sequence[ModelFolder], output: Path, combine: Combine) -> Manifest:
    """Each member of each model gets one voice. The output has its own copy of every file."""
    first = models[0].manifest
    for model in models:
        _check(models[0], model, output, combine)
    with writing_to(output, marks=(MANIFEST,)):
        publisher, stages = Publisher(output, None), []
        for at in range(len(first.stages)):
            own = ((model, each) for model in models for each in model.manifest.stages[at].members)
            stages.append(Stage(members=[publisher.add(*each) for each in own], combine=combine))
        knowledge = next(filter(None, (model.manifest.knowledge for model in models)), None)
        credits = dict.fromkeys(model.manifest.recipe.get("credits", "") for model in models)
        recipe = {"credits": "\n\n".join(filter(None, credits))}
        publisher.publish(manifest := Manifest(recipe=recipe, knowledge=knowledge, stages=stages))
    return manifest


def _check(first: ModelFolder, model: ModelFolder, output: Path, combine: Combine) -> None:
    if model.path.resolve() == output.resolve():
        raise SpanloreError(f"{output} is one of the models. Choose another --output.")
    if len(model.manifest.stages) != len(first.manifest.stages):
        raise SpanloreError(
            f"Of {first.path} and {model.path}, one has two stages and the other one. Tag with "
            "each, and give 'spanlore ensemble' the files of predictions."
        )
    for ours, theirs in zip(first.manifest.stages, model.manifest.stages, strict=True):
        if ours.members[0].takes_spans != theirs.members[0].takes_spans:
            raise SpanloreError(f"Of {first.path} and {model.path}, one is only a second stage.")
        if combine == "average" and not all(map(ours.members[0].scores_like, theirs.members)):
            raise SpanloreError(
                f"{model.path} cannot be averaged with {first.path}: that needs the same head, "
                "labels, tokenizer and window. Use --combine vote."
            )
    if model.manifest.labels != first.manifest.labels:
        logger.warning("%s and %s have different labels.", first.path, model.path)
