"""The members of a larger run. Each is a model of its own in the checkpoint until the end."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from spanlore.errors import SpanloreError
from spanlore.runtime.ensemble import Ensemble
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Combine
from spanlore.runtime.members import Hardware, voter
from spanlore.runtime.recognizer import tag_documents
from spanlore.text.document import Document
from spanlore.training.data import TrainingData
from spanlore.training.loop import DivergenceError
from spanlore.training.recipe import Recipe
from spanlore.training.resuming import MEMBERS
from spanlore.training.run import run_member

logger = logging.getLogger(__name__)


def member_name(stage: str, recipe: Recipe) -> str:
    return f"{stage}-{recipe.context}-seed{recipe.seed}".lstrip("-")


@dataclass
class Members:
    """Trains them one at a time. `total` is the number of runs in the plan."""

    output: Path
    device: torch.device
    total: int
    started: int = 0

    def train(self, name: str, recipe: Recipe, data: TrainingData) -> ModelFolder | None:
        """The member, finished now or earlier, or `None` if its loss was not finite."""
        self.started += 1
        logger.info("Run %d of %d: %s", self.started, self.total, name)
        folder = self.folder(name)
        if not (mark := folder.with_name(f"{name}.diverged")).exists():
            try:
                run_member(data, recipe, folder, self.device, resume=True, is_whole_model=False)
                return ModelFolder.open(folder)
            except DivergenceError:
                mark.touch()
                shutil.rmtree(folder)
        logger.warning("The loss of %s was not finite, so it is left out.", name)
        return None

    def folder(self, name: str) -> Path:
        return self.output / MEMBERS / name

    def predict(
        self,
        members: Sequence[ModelFolder],
        combine: Combine,
        documents: Sequence[Document],
        data: TrainingData,
    ) -> list[Document]:
        """The members take turns in memory."""
        hardware = Hardware(str(self.device))
        voters = [voter(each, each.manifest.member, hardware, stays=False) for each in members]
        return tag_documents(documents, [Ensemble(voters, combine)], data.retriever)


def survivors(members: Iterable[ModelFolder | None]) -> list[ModelFolder]:
    if not (found := [member for member in members if member]):
        raise SpanloreError(
            "No member of the stage kept a finite loss. Train again into a new folder with a "
            "lower learning_rate, or with --set mixed_precision=no."
        )
    return found
