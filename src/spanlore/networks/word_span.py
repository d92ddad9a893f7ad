"""Our span head: p = W2 gelu(W1 [first word; last word; mean of the words; width])."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.heads.head import Head
from spanlore.networks.head import HeadNetwork, cross_entropies

_NO_ENTITY_BIAS = 8.0  # Nearly every span is no entity, so training starts from that belief.


class WordSpan(HeadNetwork):
    """W1 is applied to words and the results are added, which is far cheaper than for each span."""

    label_axes: ClassVar[Mapping[str, int]] = {"output.weight": 0, "output.bias": 0}

    def __init__(self, head: Head, size: int) -> None:
        super().__init__(head, size)
        hidden = head.settings.hidden_size
        self.first = nn.Linear(size, hidden)
        self.last = nn.Linear(size, hidden, bias=False)
        self.mean = nn.Linear(size, hidden, bias=False)
        self.width = nn.Embedding(head.settings.max_width, hidden)
        self.output = nn.Linear(hidden, len(head.labels) + 1)
        with torch.no_grad():
            self.width.weight.normal_(std=0.02)
            self.output.bias[0] = _NO_ENTITY_BIAS

    def forward(
        self, pieces: Tensor, word_means: Tensor, firsts: Tensor, lasts: Tensor
    ) -> Sequence[Tensor]:
        """Scores [batch, spans, classes] for the spans from `firsts` to `lasts` [batch, spans]."""
        return (self.output(self.hidden(word_means @ pieces, firsts, lasts)),)

    def hidden(self, words: Tensor, firsts: Tensor, lasts: Tensor) -> Tensor:
        """The spans' vectors [batch, spans, hidden] from those of words [batch, words, size]."""
        if self.training:
            parts = self.first(words), self.last(words), self.mean(words)
            widths = self.width.weight.to(parts[0].dtype).expand(len(words), -1, -1)
            choices = _choices(
                firsts, lasts, words.shape[1], self.width.num_embeddings, widths.dtype
            )
            return functional.gelu(choices @ torch.cat([*parts, widths], 1))
        projected = self.mean(words).float()
        totals = projected.cumsum(1)
        sums = _pick(totals, lasts) - _pick(totals - projected, firsts)
        hidden = (
            _pick(self.first(words), firsts)
            + _pick(self.last(words), lasts)
            + sums / (lasts - firsts + 1).unsqueeze(2)
            + self.width(lasts - firsts)
        )
        return functional.gelu(hidden)

    def loss(self, outputs: Sequence[Tensor], targets: Tensor) -> Tensor:
        """Cross-entropy summed over spans, so that an entity counts the same in a long sentence."""
        return cross_entropies(outputs[0], targets).sum(1).mean()


def _choices(firsts: Tensor, lasts: Tensor, words: int, widths: int, dtype: torch.dtype) -> Tensor:
    """[batch, spans, 3 * words + widths]: each span's first word, last word, mean and width.

    In training, one product with this is several times as fast as picking and adding the vectors.
    """
    first, last = torch.cartesian_prod(*[torch.arange(words, device=firsts.device)] * 2).T[
        ..., None
    ]
    places = torch.arange(max(words, widths), device=firsts.device)
    own = places[:words]
    means = ((first <= own) & (own <= last)) / (last - first + 1).clamp(min=1)
    table = torch.cat([own == first, own == last, means, places[:widths] == last - first], 1)
    return functional.embedding(firsts * words + lasts, table.to(dtype))


def _pick(words: Tensor, positions: Tensor) -> Tensor:
    """The vectors [batch, spans, size] of words [batch, words, size] at each position."""
    rows = torch.arange(words.shape[0], device=words.device).unsqueeze(1) * words.shape[1]
    return functional.embedding(positions + rows, words.flatten(0, 1))
