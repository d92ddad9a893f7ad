"""CLaC's sequence head (section 2.2): p_i = W u_i."""

from torch import Tensor, nn

from spanlore.heads.base import Head
from spanlore.networks.base import HeadNetwork


class ClacSequence(HeadNetwork):
    def __init__(self, head: Head, size: int) -> None:
        super().__init__(head, size)
        self.output = nn.Linear(size, 2 * len(head.labels) + 1)

    def forward(self, pieces: Tensor) -> tuple[Tensor]:
        """[batch, pieces, size] to scores [batch, pieces, tags]."""
        return (self.output(pieces),)
