"""An entry's vector: four attention heads over the word embeddings of its gist."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.features.vectors.evidence import GIST_PIECES

NEVER = -1e4  # A score that the softmax turns into 0, also in half precision.
_FIRST_WORDS_BIAS = (0.0, 2.0, 4.0, 8.0)  # How far each head starts out preferring early pieces.
_PIECE_DROPOUT, _DROPOUT = 0.1, 0.2


class GistReader(nn.Module):
    def __init__(self, embedding_size: int, size: int) -> None:
        super().__init__()
        biases = torch.tensor(_FIRST_WORDS_BIAS)
        self.attention = nn.Linear(embedding_size, len(biases))
        self.places = nn.Parameter(-torch.linspace(0, 1, GIST_PIECES)[:, None] * biases)
        self.output = nn.Linear(len(biases) * embedding_size, size)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, gists: Tensor, embeddings: nn.Embedding) -> Tensor:
        """Piece ids [entries, pieces], padded with 0, to vectors [entries, size]."""
        pieces = functional.layer_norm(embeddings(gists).detach(), [embeddings.embedding_dim])
        is_hidden = gists == 0
        if self.training:
            is_hidden = is_hidden | (torch.rand(gists.shape, device=gists.device) < _PIECE_DROPOUT)
        weights = (self.attention(pieces) + self.places + NEVER * is_hidden[..., None]).softmax(1)
        # With a matrix as input, the quantizer would rename this layer's weights.
        pooled = (weights.transpose(1, 2) @ pieces).flatten(1)[None]
        vectors: Tensor = self.dropout(functional.gelu(self.output(self.dropout(pooled))))
        return vectors[0]
