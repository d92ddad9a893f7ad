"""How long a run is: its epochs, and its time."""

import math
import time
from collections.abc import Sequence

from spanlore.training.recipe import Recipe

_TELLING = 0.02  # Before this share of a run, its speed says little.


def epochs_and_sentences(
    recipe: Recipe, sentences: int, batch_sizes: Sequence[int]
) -> tuple[int, int]:
    """How many epochs, and how many sentences in each, given the batches of one pass.

    Small data reaches `min_steps` in further epochs, or with `fill_epochs` in longer ones.
    """
    if not recipe.fill_epochs:
        return max(recipe.epochs, math.ceil(recipe.min_steps / len(batch_sizes))), sentences
    passes = recipe.min_steps * recipe.batch_size / (recipe.epochs * sum(batch_sizes))
    return recipe.epochs, max(round(passes * sentences), sentences)


class Clock:
    """A run's time, of which some seconds were `spent` before it was resumed.

    With 0 `minutes` there is no limit.
    """

    def __init__(self, minutes: float, spent: float = 0.0) -> None:
        self._budget, self._start = 60 * minutes or math.inf, time.monotonic() - spent

    @property
    def spent(self) -> float:
        return time.monotonic() - self._start

    @property
    def share(self) -> float:
        return self.spent / self._budget

    def left(self, progress: float) -> str:
        """The end of a line that says how long the rest will take, if that can be told."""
        if not _TELLING <= progress < 1:
            return ""
        seconds = self.spent * (1 - progress) / progress
        return (
            f", about {seconds:.0f} s left"
            if seconds < 100
            else f", about {seconds / 60:.0f} min left"
        )
