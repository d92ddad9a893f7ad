"""One step of gradient descent, in one process or in several that `accelerate launch` started."""

import atexit
import gc
import importlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from accelerate.state import AcceleratorState
from torch import Tensor, distributed
from torch.nn.utils import clip_grads_with_norm_, get_total_norm

from spanlore.errors import SpanloreError
from spanlore.networks.cpu_training import tune_for_bf16
from spanlore.networks.member import MemberNetwork
from spanlore.training.batches import Example
from spanlore.training.objective import Objective
from spanlore.training.recipe import Recipe
from spanlore.workers import launched_rank

T = TypeVar("T")

_PATIENCE = timedelta(hours=6)  # Others wait while the main process scores dev or exports.


@dataclass(frozen=True)
class ProcessGroup:
    """Every process takes every step, with its share of the batch. Only the main one writes."""

    rank: int = 0
    size: int = 1

    @classmethod
    def joined(cls, device: torch.device) -> tuple["ProcessGroup", torch.device]:
        """The group, and this process's own device."""
        if launched_rank() is None:
            return cls(), device
        if not distributed.is_initialized():
            # Imported any later, it would hold on to the group in its functions' defaults.
            importlib.import_module("torch.distributed.nn")
            atexit.register(_leave)
        state = PartialState(cpu=device.type == "cpu", timeout=_PATIENCE)
        own = device if device.type == "cpu" else state.device
        return cls(state.process_index, state.num_processes), own

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share(self, batch: Sequence[T], *, is_summed: bool) -> tuple[Sequence[T], float]:
        """Its examples, and the weight that makes the group's mean loss that of the whole batch."""
        own = batch[self.rank :: self.size]
        return own or batch[:1], self.size * (bool(own) if is_summed else len(own) / len(batch))

    def mean(self, value: Tensor) -> float:
        total = value.detach().clone()
        if self.size > 1:
            distributed.all_reduce(total)
        return total.item() / self.size

    def broadcast(self, value: T) -> T:
        """The main process's value. The others wait for it."""
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]


class Stepper:
    """Takes steps of AdamW, on the device and in the precision that accelerate sets up."""

    def __init__(
        self, objective: Objective, recipe: Recipe, device: torch.device, processes: ProcessGroup
    ) -> None:
        self._recipe, self._processes = recipe, processes
        network = objective.network
        self._is_summed = network.head.sums_losses
        self._accelerator = _accelerator(recipe, device)
        if device.type == "cpu" and recipe.mixed_precision == "bf16":
            tune_for_bf16(network)
        self._objective = self._accelerator.prepare(objective)
        self.optimizer = torch.optim.AdamW(_parameter_groups(network, recipe), fused=True)
        self._optimizer = self._accelerator.prepare(self.optimizer)
        self.scaler = self._accelerator.scaler

    def step(self, batch: Sequence[Example], progress: float) -> float:
        """Learn from a batch, at a share `progress` of the run, and return its loss.

        If the loss or a gradient is not finite, no weight changes and the result is not finite.
        """
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_factor(self._recipe, progress)
        self._optimizer.zero_grad()
        own, weight = self._processes.share(batch, is_summed=self._is_summed)
        loss = self._objective.train()(own, batch[0].seed) * weight
        if not math.isfinite(of_batch := self._processes.mean(loss)):
            return math.nan
        if not loss.requires_grad:  # Only the rescorer learns, and the batch has no entries.
            return of_batch
        self._accelerator.backward(loss)
        self._accelerator.unscale_gradients()
        weights = [each for each in self._objective.parameters() if each.grad is not None]
        norm = get_total_norm(each.grad for each in weights)
        if not norm.isfinite() and self.scaler is None:  # In fp16 the scaler skips such a step.
            return math.nan
        if self._recipe.clip_norm and norm > self._recipe.clip_norm:
            clip_grads_with_norm_(weights, self._recipe.clip_norm, norm)
        self._optimizer.step()
        return of_batch


def rate_factor(recipe: Recipe, progress: float) -> float:
    """The share of the peak learning rate: a linear warm-up, then constant or a linear decay."""
    if progress < recipe.warmup:
        return progress / recipe.warmup
    return 1.0 if recipe.schedule == "constant" else (1 - progress) / (1 - recipe.warmup)


def _accelerator(recipe: Recipe, device: torch.device) -> Accelerator:
    precision: str = recipe.mixed_precision
    if device.type == "cpu":
        if precision == "fp16":
            raise SpanloreError("fp16 needs a GPU. Use --set mixed_precision=auto.")
        precision = "no" if precision == "auto" else precision
    else:
        torch.cuda.set_device(device.index or 0)
        if precision == "auto":
            precision = (
                "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
            )
    # Without this reset, accelerate keeps the first run's device and precision for later runs.
    AcceleratorState._reset_state(reset_partial_state=True)
    # A batch may leave the rescorer, the type reader or the early exit unused.
    has_unused = recipe.context == "vectors" or recipe.head == "open-span"
    handlers = [DistributedDataParallelKwargs(find_unused_parameters=has_unused)]
    return Accelerator(
        cpu=device.type == "cpu", mixed_precision=precision, kwargs_handlers=handlers
    )


def _parameter_groups(network: MemberNetwork, recipe: Recipe) -> list[dict[str, object]]:
    """Biases and norms do not decay. With no decay at all, AdamW is Adam."""
    head_rate = recipe.head_learning_rate or recipe.learning_rate
    added = [part for part in network.encoder.children() if part is not network.encoder.model]
    rates = [(network.encoder.model, recipe.learning_rate), (network.head, head_rate)]
    rates += [(part, head_rate) for part in (network.rescorer, network.types, *added) if part]
    return [
        {
            "params": [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == decays],
            "peak": rate,
            "weight_decay": recipe.weight_decay if decays else 0.0,
        }
        for part, rate in rates
        for decays in (True, False)
    ]


def _leave() -> None:
    """The group's threads end only with its last reference. One that is left can abort an exit."""
    if distributed.is_initialized():
        gc.collect()
        distributed.destroy_process_group()
