"""The rescorer of `open-span`, which also learns from Wikipedia's links which entry is meant.

Beside what `Rescorer` reads, a span has its vector and its sentence's, and an entry its popularity
and the words that it shares with the sentence.

    link  = softmax(h . entry + MLP[popularity; shared words; agreement of the types;
                                    likeness to the sentence and to its other spans' entries])
    entry's types = W v, in the space of the spans' vectors, so that it can vote on any type
"""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.linking.inputs import LinkFeatures
from spanlore.networks.head import NEVER
from spanlore.networks.rescorer import SIZE, Rescorer

_LINK_FEATURES = len(LinkFeatures._fields)
_PAIR_SIZE, _LIKENESS_SIZE = 32, 64
_VECTOR_DROPOUT = 0.3


class LinkingRescorer(Rescorer):
    label_axes: ClassVar[Mapping[str, int]] = Rescorer.label_axes

    def __init__(self, embedding_size: int, labels: int, size: int, hidden: int) -> None:
        super().__init__(embedding_size, labels)
        self.vector_dropout = nn.Dropout(_VECTOR_DROPOUT)
        self.sentence = nn.Linear(hidden + 2 * size, 2 * _LIKENESS_SIZE)
        self.likeness = nn.Linear(SIZE, 2 * _LIKENESS_SIZE)
        self.link_facts = nn.Linear(_LINK_FEATURES, SIZE)
        self.pair_entry = nn.Linear(SIZE, _PAIR_SIZE)
        self.pair_span = nn.Linear(SIZE, _PAIR_SIZE)
        self.pair = nn.Linear(5, _PAIR_SIZE)
        self.link = nn.Linear(_PAIR_SIZE, 2)
        self.votes = nn.Linear(SIZE, hidden + size)
        self.mention = nn.Linear(SIZE, 1)
        for layer in (self.link, self.votes, self.mention):
            nn.init.zeros_(layer.weight)

    def forward(  # type: ignore[override]
        self,
        embeddings: nn.Embedding,
        scores: Tensor,
        span_facts: Tensor,
        relations: Tensor,
        gists: Tensor,
        entry_facts: Tensor,
        owners: Tensor,
        span_vectors: Tensor,
        link_facts: Tensor,
    ) -> tuple[Tensor, ...]:
        """`Rescorer`'s outputs, then links [batch, spans, entries], the entries' votes
        [batch, entries, hidden + size] and a change of each span's mention odds [batch, spans].
        """
        odds, types, spans = self._spans(scores, span_facts)
        vectors, kinds = self._read(gists, embeddings)
        entries = vectors + self.entry(torch.cat([entry_facts, kinds], -1))
        entries = entries + self.link_facts(link_facts)
        fits = self.query(spans) @ entries.transpose(1, 2) / SIZE**0.5 + NEVER * (1 - owners)

        ours, context = self.sentence(self.vector_dropout(span_vectors)).chunk(2, -1)
        theirs, topics = self.likeness(vectors).chunk(2, -1)
        # The entries that the sentence's other names probably have. The last relation is "apart".
        others = (relations[:, :, -1] * odds.sigmoid().transpose(1, 2)) @ fits.softmax(-1) @ topics
        shares = (kinds / self.prior.softmax(-1)).transpose(1, 2)
        pairs = [
            _likeness(ours, theirs),
            _likeness(context, topics),
            _likeness(functional.normalize(others, dim=-1), topics),
            ((types.exp() @ shares).float() + 1e-2).log() / 2,
            fits.log_softmax(-1).clamp(min=-8) / 4,
        ]
        hidden = self.pair(torch.stack(pairs, -1)) + self.pair_span(spans)[:, :, None]
        changes = self.link(functional.gelu(hidden + self.pair_entry(entries)[:, None]))
        links = (fits + pairs[0] + changes[..., 0]).float().softmax(-1)
        # A namesake of the same type is a wrong link, and still a good hint at the type.
        attention = (fits + changes[..., 1]).float().softmax(-1)

        rescored, mixed = self._rescored(odds, types, spans, relations, attention, entries, kinds)
        return rescored, attention, kinds, links, self.votes(vectors), self.mention(mixed)[..., 0]


def _likeness(spans: Tensor, entries: Tensor) -> Tensor:
    """[batch, spans, entries] from vectors of the same size."""
    likeness: Tensor = (spans @ entries.transpose(1, 2)).float() / _LIKENESS_SIZE**0.5
    return likeness
