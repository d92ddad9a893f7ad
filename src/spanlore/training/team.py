"""The processes that `accelerate launch` starts to train one member, or this one alone."""

import atexit
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import PartialState
from torch import Tensor, distributed

from spanlore.workers import launched_rank

T = TypeVar("T")

_PATIENCE = timedelta(hours=6)  # The others wait while the first scores dev or exports.


@dataclass(frozen=True)
class Team:
    """Every process takes every step, with its share of the batch. The first alone writes."""

    rank: int = 0
    size: int = 1

    @classmethod
    def joined(cls, device: torch.device) -> tuple["Team", torch.device]:
        """The team, and this process's own device."""
        if launched_rank() is None:
            return cls(), device
        if not distributed.is_initialized():  # A group that is left open can abort the exit.
            atexit.register(_leave)
        state = PartialState(cpu=device.type == "cpu", timeout=_PATIENCE)
        own = device if device.type == "cpu" else state.device
        return cls(state.process_index, state.num_processes), own

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def share(self, batch: Sequence[T], *, is_summed: bool) -> tuple[Sequence[T], float]:
        """Its examples, and the weight that makes the team's mean loss that of the whole batch."""
        own = batch[self.rank :: self.size]
        return own or batch[:1], self.size * (bool(own) if is_summed else len(own) / len(batch))

    def mean(self, value: Tensor) -> float:
        total = value.detach().clone()
        if self.size > 1:
            distributed.all_reduce(total)
        return total.item() / self.size

    def from_first(self, value: T) -> T:
        """The first process's value. The others wait for it."""
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
