"""One step of gradient descent, on the device and in the precision that accelerate sets up."""

import math
from collections.abc import Sequence

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState

from spanlore.errors import SpanloreError
from spanlore.networks.member import MemberNetwork
from spanlore.training.batches import Example
from spanlore.training.recipe import Recipe
from spanlore.training.team import Team


class Stepper:
    def __init__(
        self, network: MemberNetwork, recipe: Recipe, device: torch.device, team: Team
    ) -> None:
        self._recipe, self._team = recipe, team
        self._is_summed = network.head.sums_losses
        self._accelerator = _accelerator(recipe, device)
        self._network = self._accelerator.prepare(network)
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
        own, weight = self._team.share(batch, is_summed=self._is_summed)
        loss = self._network.train()(*zip(*own, strict=True)) * weight
        if not math.isfinite(of_batch := self._team.mean(loss)):
            return math.nan
        self._accelerator.backward(loss)
        limit = self._recipe.clip_norm or math.inf
        norm = self._accelerator.clip_grad_norm_(self._network.parameters(), limit)
        if not norm.isfinite() and self.scaler is None:  # In fp16 the scaler skips such a step.
            return math.nan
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
    # accelerate keeps the first run's device and precision for the whole process otherwise.
    AcceleratorState._reset_state(reset_partial_state=True)
    # A batch for which the base knows nothing leaves the rescorer unused.
    handlers = [DistributedDataParallelKwargs(find_unused_parameters=recipe.context == "vectors")]
    return Accelerator(
        cpu=device.type == "cpu", mixed_precision=precision, kwargs_handlers=handlers
    )


def _parameter_groups(network: MemberNetwork, recipe: Recipe) -> list[dict[str, object]]:
    """Biases and norms do not decay. With no decay at all, AdamW is Adam."""
    head_rate = recipe.head_learning_rate or recipe.learning_rate
    rates = [(network.encoder, recipe.learning_rate), (network.head, head_rate)]
    rates += [(network.rescorer, head_rate)] if network.rescorer else []
    return [
        {
            "params": [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == decays],
            "peak": rate,
            "weight_decay": recipe.weight_decay if decays else 0.0,
        }
        for part, rate in rates
        for decays in (True, False)
    ]
