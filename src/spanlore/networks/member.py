"""An encoder and a head as one network, fed with windows."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.features.arrays import IGNORED, Array, pad, piece_ids
from spanlore.features.windows import Window
from spanlore.heads.base import Head, HeadName
from spanlore.networks.base import HeadNetwork
from spanlore.networks.clac_sequence import ClacSequence
from spanlore.networks.clac_span import ClacSpan
from spanlore.networks.crf import Crf
from spanlore.networks.encoder import Encoder
from spanlore.networks.nlpeople_spans import NlpeopleSpans
from spanlore.networks.nlpeople_types import NlpeopleTypes
from spanlore.networks.word_span import WordSpan
from spanlore.text.document import Span

NETWORKS: dict[HeadName, type[HeadNetwork]] = {
    "clac-sequence": ClacSequence,
    "clac-span": ClacSpan,
    "crf": Crf,
    "nlpeople-spans": NlpeopleSpans,
    "nlpeople-types": NlpeopleTypes,
    "word-span": WordSpan,
}


class MemberNetwork(nn.Module):
    def __init__(self, encoder: Encoder, head: Head, dropout: float = 0.0) -> None:
        super().__init__()
        self.arrays = head
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        self.head = NETWORKS[head.settings.head](head, encoder.size)

    def forward(self, windows: Sequence[Window], spans: Sequence[Sequence[Span]]) -> Tensor:
        """The loss of a batch of windows with their gold spans."""
        targets = [self.arrays.targets(*example) for example in zip(windows, spans, strict=True)]
        return self.head.loss(self.outputs(windows), self._batch(targets, IGNORED))

    def outputs(self, windows: Sequence[Window]) -> tuple[Tensor, ...]:
        ids = [piece_ids(window) for window in windows]
        mask = self._batch([np.ones_like(row) for row in ids])
        pieces = self.encoder(self._batch(ids, self.encoder.padding), mask)
        inputs = [self.arrays.inputs(window) for window in windows]
        batch = {name: self._batch([row[name] for row in inputs]) for name in inputs[0]}
        outputs: tuple[Tensor, ...] = self.head(self.dropout(pieces), **batch)
        return outputs

    def _batch(self, arrays: Sequence[Array], fill: int = 0) -> Tensor:
        return torch.from_numpy(pad(arrays, fill)).to(next(self.head.parameters()).device)
