"""CLaC's span head (section 2.3): p_be = W [u_b; u_e]."""

from torch import Tensor, nn

from spanlore.heads.base import Head
from spanlore.networks.base import HeadNetwork


class ClacSpan(HeadNetwork):
    """W [u_b; u_e] is W_begin u_b + W_end u_e, so the joined vectors are never built."""

    def __init__(self, head: Head, size: int) -> None:
        super().__init__(head, size)
        joined = nn.Linear(2 * size, len(head.labels) + 1)
        self.begin, self.end = (
            nn.Parameter(half.T.contiguous()) for half in joined.weight.detach().chunk(2, dim=1)
        )
        self.bias = joined.bias

    def forward(self, pieces: Tensor) -> tuple[Tensor]:
        """[batch, pieces, size] to scores [batch, begin, end, classes]."""
        begins, ends = pieces @ self.begin + self.bias, pieces @ self.end
        return (begins.unsqueeze(2) + ends.unsqueeze(1),)
