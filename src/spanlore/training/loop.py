"""The one training loop, for every head."""

import gc
import logging
import math
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import torch

from spanlore.errors import SpanloreError
from spanlore.features.inputs import InputMaker
from spanlore.networks.member import MemberNetwork
from spanlore.render.terminal import progress_bar
from spanlore.runtime.taggers import Ensemble, Tagger, tag_documents
from spanlore.runtime.torch_backend import TorchBackend
from spanlore.scoring.evaluation import evaluate
from spanlore.training.batches import Example, epoch_batches, training_sentences
from spanlore.training.checkpoints import Position, RunFolder, load_state, save_state
from spanlore.training.data import TrainingData
from spanlore.training.mention_batches import mention_batches
from spanlore.training.optimization import ProcessGroup, Stepper
from spanlore.training.recipe import Recipe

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

    def run(self) -> Position:
        """Train until the last epoch or early stopping. The folder keeps the best epoch."""
        sentences = list(training_sentences(self.data.train))
        windows = partial(self._tagger.windows, knowledge=self.data.knowledge)
        steps = len(epoch_batches(sentences, windows, self.recipe, 1))
        epochs = max(self.recipe.epochs, math.ceil(self.recipe.min_steps / steps))
        position = self._restore()
        while (done := len(position.epochs)) < epochs:
            if done * steps >= self.recipe.min_steps and self._has_stalled(position):
                logger.info("No gain on dev in %d epochs, so training ends.", self.recipe.patience)
                break
            batches = epoch_batches(sentences, windows, self.recipe, done + 1)
            if mentions := self.data.mentions:
                batches += mention_batches(mentions.sentences, windows, self.recipe, done + 1)
                random.Random(f"{self.recipe.seed} {done}").shuffle(batches)
            with _heap_frozen():
                self._train_epoch(batches, position, epochs)
            if self.processes.is_main:
                self._end_epoch(position, epochs)
            position = self.processes.broadcast(position)
        return position

    @property
    def _tagger(self) -> Tagger:
        return Tagger(self.inputs, self.network.codec, lambda: TorchBackend(self.network.eval()))

    def _has_stalled(self, position: Position) -> bool:
        """A span head predicts nothing at first, which is no reason to give up."""
        scores, patience = [epoch["macro_f1"] for epoch in position.epochs], self.recipe.patience
        return len(scores) > patience and 0 < max(scores[:-patience]) >= max(scores[-patience:])

    def _train_epoch(
        self, batches: Sequence[Sequence[Example]], position: Position, epochs: int
    ) -> None:
        done, saved = len(position.epochs), time.monotonic()
        with progress_bar(f"Epoch {done + 1}/{epochs}", len(batches), position.batch) as advance:
            for batch in batches[position.batch :]:
                started = time.monotonic()
                torch.manual_seed(
                    hash((self.recipe.seed, done, position.batch)) ^ self.processes.rank
                )
                loss = self.stepper.step(batch, (done + position.batch / len(batches)) / epochs)
                if not math.isfinite(loss):
                    raise self._divergence(position)
                position.batch += 1
                position.loss_sum += loss
                position.seconds += time.monotonic() - started
                advance(note=f"loss {position.loss_sum / position.batch:.3f}")
                is_due = time.monotonic() - saved >= 60 * self.recipe.checkpoint_minutes
                if is_due and self.processes.is_main:
                    self._save(position)
                    saved = time.monotonic()

    def _end_epoch(self, position: Position, epochs: int) -> None:
        predicted = tag_documents(
            self.data.dev_inputs, [Ensemble([self._tagger])], self.data.knowledge
        )
        scores = evaluate(self.data.dev, predicted, resamples=0)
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
        is_kept = not position.best_epoch or self.data.mentions
        if is_kept or scores.macro.f1 >= position.best_scores["macro"]["f1"]:
            position.best_epoch = len(position.epochs)
            position.best_scores = {
                key: value
                for key, value in scores.to_dict().items()
                if key in ("macro", "micro", "unlabelled", "types")
            }
            self.folder.keep_best(self.network, position)
        self._save(position)
        self.folder.write_log(position.epochs)
        logger.info(
            "Epoch %d/%d: loss %.4f, dev macro-F1 %.1f, micro-F1 %.1f, unlabelled F1 %.1f, %.0f s",
            *(record["epoch"], epochs, record["loss"]),
            *(100 * score.f1 for score in (scores.macro, scores.micro, scores.unlabelled)),
            record["seconds"],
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
