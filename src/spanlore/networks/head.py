"""What every head's network offers."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from torch import Tensor, nn
from torch.nn import functional

from spanlore.features.windows import IGNORED
from spanlore.heads.head import Head

NEVER = -1e4  # A score that the softmax turns into 0, also in half precision.


class HeadNetwork(nn.Module):
    """`forward` takes piece vectors [batch, pieces, size] and then the head's `inputs`.

    It returns a tuple of tensors, each with the batch as its first axis.
    `label_axes` names the weights that have a row for each label, and that axis. Without it, a
    model that is trained further on other labels gets a new head.
    """

    label_axes: ClassVar[Mapping[str, int]] = {}
    sums_losses: ClassVar[bool] = False  # Whether a batch's loss is a sum and not a mean.

    def __init__(self, head: Head, size: int) -> None:
        super().__init__()

    def loss(self, outputs: Sequence[Tensor], targets: Tensor) -> Tensor:
        """Cross-entropy, averaged over each sentence's pieces or spans and then over sentences."""
        losses = cross_entropies(outputs[0], targets)
        return (losses.sum(1) / (targets != IGNORED).flatten(1).sum(1)).mean()


def cross_entropies(scores: Tensor, targets: Tensor) -> Tensor:
    """The loss [batch, items] of scores [batch, ..., classes]. It is 0 for padding."""
    losses = functional.cross_entropy(
        scores.flatten(0, -2).float(), targets.flatten(), ignore_index=IGNORED, reduction="none"
    )
    return losses.view(len(targets), -1)
