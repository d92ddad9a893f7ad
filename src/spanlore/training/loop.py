"""The one training loop, for every head."""

import gc
import logging
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial

import torch

from spanlore.errors import SpanloreError
from spanlore.features.inputs import InputMaker, Sentence
from spanlore.features.windows import Window
from spanlore.networks.member import MemberNetwork
from spanlore.render.terminal import progress_bar
from spanlore.runtime.taggers import Ensemble, Tagger, tag_documents
from spanlore.runtime.torch_backend import TorchBackend
from spanlore.scoring.evaluation import evaluate
from spanlore.training.batches import Example, epoch_batches, names_by_label, training_sentences
from spanlore.training.checkpoints import Position, RunFolder, load_state, save_state
from spanlore.training.data import TrainingData
from spanlore.training.keeping.replay import Replay
from spanlore.training.mention_batches import mention_batches
from spanlore.training.optimization import ProcessGroup, Stepper
from spanlore.training.partial_labels import comparable
from spanlore.training.recipe import Recipe
from spanlore.training.schedule import Clock, epochs_and_sentences

logger = logging.getLogger(__name__)


class DivergenceError(SpanloreError):
    """The loss is not finite."""


@dataclass
class Loop:
    """All chance is seeded from the epoch and the batch, so no generator's state is saved."""

    network: MemberNetwork
    inputs: InputMaker
    data: TrainingData
    recipe: Recipe
    folder: RunFolder
    stepper: Stepper
    processes: ProcessGroup
    replay: Replay | None = None

    def run(self) -> Position:
        """Train until the epochs or the time end, or dev is flat. The folder keeps the best."""
        recipe, sentences = self.recipe, list(training_sentences(self.data.train))
        first = epoch_batches(sentences, self._windows, recipe, 1)
        epochs, count = epochs_and_sentences(recipe, len(sentences), list(map(len, first)))
        position = self._restore()
        clock = Clock(recipe.minutes, position.spent)
        while (done := len(position.epochs)) < epochs:
            if position.progress >= 1:
                logger.info("The time is up, so training ends.")
                break
            may_stop = recipe.fill_epochs or done * len(first) >= recipe.min_steps
            if may_stop and self.data.chooses and self._has_stalled(position):
                logger.info("No gain on dev in %d epochs, so training ends.", recipe.patience)
                break
            batches = self._batches(sentences, count, done + 1)
            with _heap_frozen():
                self._train_epoch(batches, position, epochs, clock)
            if self.processes.is_main:
                self._end_epoch(position, epochs, clock)
            position = self.processes.broadcast(position)
        return position

    def _batches(self, sentences: list[Sentence], count: int, epoch: int) -> list[list[Example]]:
        """An epoch of `count` sentences, which repeat if there are fewer."""
        recipe, chance = self.recipe, random.Random(f"{self.recipe.seed} {epoch} repeats")
        copies, rest = divmod(count, len(sentences))
        own = sentences * copies + chance.sample(sentences, rest)
        names = names_by_label(sentences, self.data.names, recipe.max_width) if recipe.swaps else {}
        wanted = max(recipe.replay, count)
        replayed = self.replay.sentences(sentences, wanted, chance) if self.replay else []
        batches = epoch_batches(own, self._windows, recipe, epoch, names, replayed)
        if mentions := self.data.mentions:
            batches += mention_batches(mentions.sentences, self._windows, recipe, epoch)
            random.Random(f"{recipe.seed} {epoch - 1}").shuffle(batches)
        return batches

    @cached_property
    def _windows(self) -> Callable[[Sentence], list[Window]]:
        return partial(self._tagger.windows, knowledge=self.data.knowledge)

    @property
    def _tagger(self) -> Tagger:
        return Tagger(self.inputs, self.network.codec, lambda: TorchBackend(self.network.eval()))

    def _has_stalled(self, position: Position) -> bool:
        """A span head predicts nothing at first, which is no reason to give up."""
        scores, patience = [epoch["macro_f1"] for epoch in position.epochs], self.recipe.patience
        return len(scores) > patience and 0 < max(scores[:-patience]) >= max(scores[-patience:])

    def _train_epoch(
        self, batches: Sequence[Sequence[Example]], position: Position, epochs: int, clock: Clock
    ) -> None:
        done, saved = len(position.epochs), time.monotonic()

        def progress() -> float:
            """By the steps or by the time, whichever ends first. All processes must agree on it."""
            by_steps = (done + position.batch / len(batches)) / epochs
            by_time = self.processes.broadcast(clock.share) if self.recipe.minutes else 0.0
            return min(max(by_steps, by_time), 1.0)

        position.progress = progress()
        with progress_bar(f"Epoch {done + 1}/{epochs}", len(batches), position.batch) as advance:
            for batch in batches[position.batch :]:
                started = time.monotonic()
                torch.manual_seed(
                    hash((self.recipe.seed, done, position.batch)) ^ self.processes.rank
                )
                loss = self.stepper.step(batch, position.progress)
                if not math.isfinite(loss):
                    raise self._divergence(position)
                position.batch += 1
                position.loss_sum += loss
                position.seconds += time.monotonic() - started
                position.spent, position.progress = clock.spent, progress()
                mean = position.loss_sum / position.batch
                advance(note=f"loss {mean:.3f}{clock.left(position.progress)}")
                if position.progress >= 1:
                    break
                is_due = time.monotonic() - saved >= 60 * self.recipe.checkpoint_minutes
                if is_due and self.processes.is_main:
                    self._save(position)
                    saved = time.monotonic()

    def _end_epoch(self, position: Position, epochs: int, clock: Clock) -> None:
        predicted = tag_documents(
            self.data.dev_inputs, [Ensemble([self._tagger])], self.data.knowledge
        )
        is_partial = self.recipe.is_partial and not self.data.has_dev
        scores = evaluate(*comparable(self.data.dev, predicted, is_partial), resamples=0)
        record = {
            "epoch": len(position.epochs) + 1,
            "loss": position.loss_sum / position.batch,
            "macro_f1": scores.macro.f1,
            "micro_f1": scores.micro.f1,
            "unlabelled_f1": scores.unlabelled.f1,
            "seconds": round(position.seconds, 1),
        }
        position.epochs.append(record)
        position.batch, position.loss_sum, position.seconds = 0, 0.0, 0.0
        # A tie goes to the later epoch: on a small dev set, ties are common and say little.
        # Dev says nothing of types by name, which gain with every epoch of mentions.
        is_kept = not position.best_epoch or self.data.mentions or not self.data.chooses
        if is_kept or scores.macro.f1 >= position.best_scores["macro"]["f1"]:
            position.best_epoch = len(position.epochs)
            position.best_scores = {
                key: value
                for key, value in scores.to_dict().items()
                if key in ("macro", "micro", "unlabelled", "types")
            }
            self.folder.keep_best(self.network, position)
        position.spent = clock.spent
        self._save(position)
        self.folder.write_log(position.epochs)
        logger.info(
            "Epoch %d/%d: loss %.4f, %s macro-F1 %.1f, micro-F1 %.1f, unlabelled F1 %.1f, %.0f s%s",
            *(record["epoch"], epochs, record["loss"], "dev" if self.data.has_dev else "training"),
            *(100 * score.f1 for score in (scores.macro, scores.micro, scores.unlabelled)),
            *(record["seconds"], clock.left(position.progress)),
        )

    def _restore(self) -> Position:
        if not self.folder.state.exists():
            return Position()
        position = load_state(self.folder.state, self.network, self.stepper.optimizer)
        if self.stepper.scaler and position.scaler:
            self.stepper.scaler.load_state_dict(position.scaler)
        logger.info("Resuming at epoch %d, batch %d.", len(position.epochs) + 1, position.batch + 1)
        return position

    def _save(self, position: Position) -> None:
        if self.stepper.scaler:
            position.scaler = self.stepper.scaler.state_dict()
        save_state(self.folder.state, self.network, self.stepper.optimizer, position)

    def _divergence(self, position: Position) -> SpanloreError:
        kept = f" The best model so far is in {self.folder.best}." if position.best_epoch else ""
        return DivergenceError(
            f"The loss is not finite at epoch {len(position.epochs) + 1}, batch "
            f"{position.batch + 1}, so training stopped.{kept} Train again into a new folder with "
            "a lower learning_rate, or with --set mixed_precision=no."
        )


@contextmanager
def _heap_frozen() -> Iterator[None]:
    """Without this, the garbage collector walks through all training data every few steps."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
