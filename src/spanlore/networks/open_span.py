"""The networks of the head `open-span`: an encoder with case and an early exit, spans, and types.

    span  = [h; mean of its words], where h is the hidden vector of `WordSpan`
    type  = [U z; z; bias; breadth], where z = e + MLP(e) and e is the embedding of its name

The same encoder embeds a type's name, marked by a case of its own. Training keeps that embedding
close to the pretrained encoder's, so a name that training never met still lands among its kin.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.errors import SpanloreError
from spanlore.features.cases import Case
from spanlore.heads.head import Head
from spanlore.networks.encoder import Encoder, attention_kernels
from spanlore.networks.head import NEVER
from spanlore.networks.word_span import WordSpan

_NO_MENTION_BIAS, _NO_TYPE_BIAS = -4.0, -7.0
_MEAN_SCALE = 0.1  # At first a span is scored mostly by how like the type's name its words are.


class ExitEncoder(Encoder):
    """With `fast`, the upper half of the layers is replaced by one small feed-forward layer."""

    def __init__(self, encoder: Encoder) -> None:
        if not hasattr(getattr(encoder.model, "encoder", None), "layer"):
            raise SpanloreError("The head open-span needs an encoder like BERT, MiniLM or XLM-R.")
        super().__init__(encoder.model)
        self.cases = nn.Embedding(len(Case), self.embeddings.embedding_dim)
        self.exit = _residual(self.size, 2 * self.size)
        nn.init.zeros_(self.cases.weight)

    def forward(  # type: ignore[override]
        self, ids: Tensor, cases: Tensor, mask: Tensor | None = None, fast: bool = False
    ) -> Tensor:
        pieces = self.embeddings(ids) + self.cases(cases)
        vectors: Tensor = self.model.embeddings(inputs_embeds=pieces)
        padding = None if mask is None else NEVER * (1.0 - mask[:, None, None, :])
        if self.training and torch.is_autocast_enabled("cpu"):
            # Otherwise every layer converts to float32 and back, which is slow on a CPU.
            vectors, padding = vectors.bfloat16(), None if padding is None else padding.bfloat16()
        layers = self.model.encoder.layer
        with attention_kernels(ids.device):
            for layer in layers[: max(len(layers) // 2, 1)] if fast else layers:
                vectors = layer(vectors, padding)
        return vectors + self.exit(vectors) if fast else vectors


class FastEncoder(nn.Module):
    """The early exit as it is exported."""

    def __init__(self, encoder: ExitEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: Tensor, cases: Tensor) -> Tensor:
        vectors: Tensor = self.encoder(ids, cases, fast=True)
        return vectors


class OpenSpan(WordSpan):
    def __init__(self, head: Head, size: int) -> None:
        super().__init__(head, size)
        self.mention = nn.Linear(head.settings.hidden_size, 1)
        nn.init.constant_(self.mention.bias, _NO_MENTION_BIAS)

    def forward(
        self, pieces: Tensor, word_means: Tensor, firsts: Tensor, lasts: Tensor
    ) -> Sequence[Tensor]:
        """Scores [batch, spans, classes], mention odds [batch, spans], h [batch, spans, hidden]."""
        hidden = self.hidden(word_means @ pieces, firsts, lasts)
        return self.output(hidden), self.mention(hidden)[..., 0], hidden


class TypeReader(nn.Module):
    """Embeddings of unit length [batch, types, size] to rows [batch, types, hidden + size + 2]."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.change = _residual(size, hidden)
        self.for_hidden = nn.Linear(size, hidden)
        self.scalars = nn.Sequential(nn.Linear(size, 64), nn.GELU(), last := nn.Linear(64, 2))
        nn.init.zeros_(self.for_hidden.weight)
        nn.init.constant_(last.bias, _NO_TYPE_BIAS)

    def forward(self, embeddings: Tensor) -> Tensor:
        scaled = embeddings * embeddings.shape[-1] ** 0.5
        z = _MEAN_SCALE * (scaled + self.change(scaled))
        return torch.cat([self.for_hidden(z), z, self.scalars(scaled)], -1)


def embedded(pieces: Tensor, mask: Tensor) -> Tensor:
    """The mean [batch, size] of vectors [batch, pieces, size], at unit length."""
    return functional.normalize((pieces.float() * mask[..., None]).sum(1), dim=-1)


def _residual(size: int, hidden: int) -> nn.Sequential:
    """A feed-forward layer whose output starts at zero."""
    last = nn.Linear(hidden, size)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(size, hidden), nn.GELU(), last)
