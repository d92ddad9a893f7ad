"""The members of a larger run. Each is a model of its own in the checkpoint until the end."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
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
from spanlore.training.run import Spread, run_member

logger = logging.getLogger(__name__)


def member_name(stage: str, recipe: Recipe) -> str:
    return f"{stage}-{recipe.context}-seed{recipe.seed}".lstrip("-")


@dataclass
class Members:
    """Trains them one at a time, or with `spread` many at once. `total` counts the plan's runs."""

    output: Path
    device: torch.device
    total: int
    spread: Spread | None = None
    started: int = 0
    _ended: set[str] = field(default_factory=set)

    def train_ahead(self, runs: Mapping[str, tuple[Recipe, TrainingData]]) -> None:
        """On a cluster, do these runs together, so that `train` finds them done."""
        if self.spread is None:
            return
        jobs = {name: partial(_run, self.folder(name), *run) for name, run in runs.items()}
        for name in self.spread(jobs, self.output):
            self._ended.add(name)
            self.started += 1
            logger.info("Run %d of %d has ended: %s", self.started, self.total, name)

    def train(self, name: str, recipe: Recipe, data: TrainingData) -> ModelFolder | None:
        """The member, finished now or earlier, or `None` if its loss was not finite."""
        if name not in self._ended:
            self.started += 1
            logger.info("Run %d of %d: %s", self.started, self.total, name)
            _run(self.folder(name), recipe, data, str(self.device))
        if not _divergence_mark(self.folder(name)).exists():
            return ModelFolder.open(self.folder(name))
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


def _run(folder: Path, recipe: Recipe, data: TrainingData, device: str) -> None:
    if (mark := _divergence_mark(folder)).exists():
        return
    try:
        run_member(data, recipe, folder, torch.device(device), resume=True, is_whole_model=False)
    except DivergenceError:
        mark.touch()
        shutil.rmtree(folder)


def _divergence_mark(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.diverged")
