"""Training the members of a larger run, and scoring them as Elkaref et al. 2023 do.

Each member is a model of its own in the checkpoint until the run ends.
"""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch

from spanlore.errors import SpanloreError
from spanlore.features.inputs import NOT_PASTED
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import Hardware, load_tagger
from spanlore.runtime.manifest import Combine, StageReport
from spanlore.runtime.taggers import Ensemble, tag_documents
from spanlore.scoring.evaluation import evaluate
from spanlore.text.document import Document
from spanlore.training.checkpoints import MEMBERS
from spanlore.training.data import TrainingData
from spanlore.training.loop import DivergenceError
from spanlore.training.recipe import Recipe
from spanlore.training.run import Dispatcher, empty_and_cut, run_member

_COLLAPSED = 0.5  # A seed has collapsed if it scores at most this share of its stage's best.

logger = logging.getLogger(__name__)


def member_name(stage: str, recipe: Recipe) -> str:
    return f"{stage}-{recipe.context}-seed{recipe.seed}".lstrip("-")


@dataclass
class Members:
    """Trains them one at a time, or with `dispatch` many at once. `total` counts all runs."""

    output: Path
    device: torch.device
    total: int
    dispatch: Dispatcher | None = None
    started: int = 0
    _ended: set[str] = field(default_factory=set)

    def train_ahead(self, runs: Mapping[str, tuple[Recipe, TrainingData]]) -> None:
        """On a cluster, do these runs together, so that `train` finds them done."""
        if self.dispatch is None:
            return
        jobs = {name: partial(_run, self.folder(name), *run) for name, run in runs.items()}
        for name in self.dispatch(jobs, self.output):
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
        taggers = [
            load_tagger(each, each.manifest.member, hardware, stays=False) for each in members
        ]
        return tag_documents(documents, [Ensemble(taggers, combine)], data.knowledge)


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


def stage_report(
    members: Members,
    trained: Mapping[str, ModelFolder | None],
    combine: Combine,
    data: TrainingData,
) -> StageReport:
    """A context's row averages its seeds, and the row `pooled` is the stage's own answer."""

    def scores(taggers: Sequence[ModelFolder], how: Combine) -> dict[str, float]:
        predicted = members.predict(taggers, how, data.dev_inputs, data)
        whole = evaluate(data.dev, predicted, resamples=0)
        languages = whole.languages if len(whole.languages) > 1 else {}
        parts = {**languages, **whole.subsets, "all": whole}
        return {name: part.macro.f1 for name, part in parts.items()}

    folders, by_context = survivors(trained.values()), dict[str, list[ModelFolder]]()
    for folder in folders:
        by_context.setdefault(folder.manifest.member.context.context, []).append(folder)
    rows = {context: scores(seeds, "average") for context, seeds in by_context.items()}
    empty = {
        context: empty_and_cut(
            first.inputs(first.manifest.member), data.dev_inputs, data.knowledge
        )[0]
        for context, (first, *_) in by_context.items()
        if context not in NOT_PASTED
    }
    return StageReport(
        scores=rows | {"pooled": scores(folders, combine)},
        empty=empty,
        collapsed=_collapsed(trained),
    )


def _collapsed(trained: Mapping[str, ModelFolder | None]) -> list[str]:
    scores = {name: each.manifest.member.run.score for name, each in trained.items() if each}
    best, messages = max(scores.values()), []
    for name in trained:
        if name not in scores:
            messages.append(f"{name} collapsed: its loss was not finite, and it is left out.")
        elif scores[name] <= _COLLAPSED * best:
            messages.append(
                f"{name} collapsed: it scores {100 * scores[name]:.1f} on dev, where the stage's "
                f"best scores {100 * best:.1f}. It still votes."
            )
            logger.warning("%s", messages[-1])
    return messages
