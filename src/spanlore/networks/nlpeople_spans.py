"""NLPeople's span extraction (section 3.1): r = Σ x over a word's pieces; p = W r."""

from collections.abc import Sequence

from torch import Tensor, nn

from spanlore.heads.base import Head
from spanlore.networks.base import HeadNetwork, cross_entropies


class NlpeopleSpans(HeadNetwork):
    sums_losses = True

    def __init__(self, head: Head, size: int) -> None:
        super().__init__(head, size)
        self.output = nn.Linear(size, 2 * len(head.labels) + 1)

    def forward(self, pieces: Tensor, word_sums: Tensor) -> tuple[Tensor]:
        """Scores [batch, words, tags], given `word_sums` [batch, words, pieces]."""
        return (self.output(word_sums @ pieces),)

    def loss(self, outputs: Sequence[Tensor], targets: Tensor) -> Tensor:
        """Cross-entropy summed over the batch (section 4)."""
        return cross_entropies(outputs[0], targets).sum()
