"""The second scoring of a window's likeliest spans, with their entries as vectors.

An entry has a vector v, and from that alone a distribution q over the types.
A span has its first log odds o of being an entity, and its first distribution p over the types.

    h = gelu(W [o; p; how its name matched])
    a = softmax(h . [v; q; how the entry matched])      over its entries and "none of them"
    m = gelu(W [h + a v; how far p and a q agree]),     joined by the m of the spans around it
    log p' = g1(m) log p + g2(m) log(a q / prior) + W m
    o' = g3(m) o + g4(m)
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.features.windows import IGNORED
from spanlore.linking.inputs import GIST_PIECES, RELATIONS, EntryFeatures, SpanFeatures
from spanlore.networks.head import NEVER, cross_entropies

_SPAN_FEATURES, _ENTRY_FEATURES = len(SpanFeatures._fields), len(EntryFeatures._fields)
SIZE = 128
_DROPOUT = 0.1


class Rescorer(nn.Module):
    """Untrained, it changes no span's odds. Row 0 of a window's entries is "none of them"."""

    label_axes: ClassVar[Mapping[str, int]] = {
        **dict.fromkeys(("prior", "kinds.weight", "kinds.bias", "output.weight", "output.bias"), 0),
        **dict.fromkeys(("entry.weight", "span.weight"), 1),
    }

    def __init__(self, embedding_size: int, labels: int) -> None:
        super().__init__()
        self.reader = GistReader(embedding_size, SIZE)
        self.kinds = nn.Linear(SIZE, labels)
        self.prior = nn.Parameter(torch.zeros(labels))
        self.entry = nn.Linear(_ENTRY_FEATURES + labels, SIZE)
        self.span = nn.Linear(_SPAN_FEATURES + 3 + labels, SIZE)
        self.query = nn.Linear(SIZE, SIZE)
        self.value = nn.Linear(SIZE, SIZE)
        self.mix = nn.Linear(SIZE + 2, SIZE)
        self.others = nn.Linear(len(RELATIONS) * SIZE, SIZE)
        self.gates = nn.Linear(SIZE, 4)
        self.output = nn.Linear(SIZE, labels)
        self.dropout = nn.Dropout(_DROPOUT)
        for layer in (self.query, self.gates, self.output):
            for weight in layer.parameters():
                nn.init.zeros_(weight)
        # These start at zero, so that a feature that training never meets has no effect.
        nn.init.zeros_(self.span.weight[:, :_SPAN_FEATURES])

    def forward(
        self,
        embeddings: nn.Embedding,
        scores: Tensor,
        span_facts: Tensor,
        relations: Tensor,
        gists: Tensor,
        entry_facts: Tensor,
        owners: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Scores [batch, spans, classes], a [batch, spans, entries], q [batch, entries, types]."""
        odds, types, spans = self._spans(scores, span_facts)
        vectors, kinds = self._read(gists, embeddings)
        entries = vectors + self.entry(torch.cat([entry_facts, kinds], -1))
        fits = self.query(spans) @ entries.transpose(1, 2) / SIZE**0.5
        attention = (fits + NEVER * (1 - owners)).softmax(-1)
        rescored, _ = self._rescored(odds, types, spans, relations, attention, entries, kinds)
        return rescored, attention, kinds

    def _spans(self, scores: Tensor, span_facts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each span's o, log p and h."""
        odds = scores[..., 1:].logsumexp(-1, keepdim=True) - scores[..., :1]
        types = scores[..., 1:].log_softmax(-1)
        confidence = [odds / 5, odds.sigmoid(), types.exp().amax(-1, keepdim=True)]
        spans = functional.gelu(self.span(torch.cat([span_facts, *confidence, types.exp()], -1)))
        return odds, types, spans

    def _rescored(
        self,
        odds: Tensor,
        types: Tensor,
        spans: Tensor,
        relations: Tensor,
        attention: Tensor,
        entries: Tensor,
        kinds: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Each span's new scores and its m."""
        from_entries = _entry_types(attention, kinds)
        agreement = (from_entries + types).logsumexp(-1, keepdim=True)
        seen = [spans + self.value(attention @ entries), agreement / 3, attention[..., :1]]
        mixed = self._with_neighbours(
            functional.gelu(self.mix(torch.cat(seen, -1))), relations, odds
        )
        gates, evidence = self.gates(mixed), from_entries - self.prior.log_softmax(-1)
        types = (1 + 0.3 * gates[..., :1]) * types + (1 + 0.3 * gates[..., 1:2]) * evidence
        odds = (1 + 0.1 * gates[..., 2:3]) * odds + gates[..., 3:]
        return torch.cat([-odds, (types + self.output(mixed)).log_softmax(-1)], -1), mixed

    def loss(self, outputs: Sequence[Tensor], targets: Tensor) -> Tensor:
        """Cross-entropy of the new scores, plus that of the type that the entries alone give.

        The second term trains q and the attention, including "none of them", without gold links.
        """
        scores, attention, kinds, *_ = outputs
        types = torch.where(targets > 0, targets - 1, IGNORED)
        losses = cross_entropies(scores, targets) + cross_entropies(
            _entry_types(attention, kinds), types
        )
        return losses.sum(1).mean()

    def _read(self, gists: Tensor, embeddings: nn.Embedding) -> tuple[Tensor, Tensor]:
        """Each entry's v and q. Most rows of a batch are padding, which training does not read."""
        flat, is_real = gists.flatten(0, 1), gists[..., :1] != 0
        if self.training:
            rows = flat[:, 0].nonzero()[:, 0]
            read = self.reader(flat[rows], embeddings)
            vectors = read.new_zeros(len(flat), SIZE).index_copy(0, rows, read)
        else:
            vectors = self.reader(flat, embeddings)
        vectors = vectors.view(gists.shape[0], -1, SIZE) * is_real
        return vectors, torch.where(is_real, self.kinds(vectors).float(), self.prior).softmax(-1)

    def _with_neighbours(self, spans: Tensor, relations: Tensor, odds: Tensor) -> Tensor:
        """A match on part of a name counts less beside a match on all of it."""
        weights = relations * (odds / 2).sigmoid().transpose(1, 2).unsqueeze(1)
        others = (weights / (1 + weights.sum(-1, keepdim=True)) @ spans.unsqueeze(1)).flatten(-2)
        joined: Tensor = self.dropout(spans + functional.gelu(self.others(others) + spans))
        return joined


class WithEmbeddings(nn.Module):
    """A rescorer as it is exported: one module that takes arrays alone."""

    def __init__(self, rescorer: Rescorer, embeddings: nn.Embedding) -> None:
        super().__init__()
        self.rescorer, self.embeddings = rescorer, embeddings

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs: tuple[Tensor, ...] = self.rescorer(self.embeddings, *inputs)
        return outputs


def _entry_types(attention: Tensor, kinds: Tensor) -> Tensor:
    """log(a q) [batch, spans, types]."""
    return ((attention @ kinds).float() + 1e-5).log()


_FIRST_WORDS_BIAS = (0.0, 2.0, 4.0, 8.0)  # How far each head starts out preferring early pieces.
_PIECE_DROPOUT, _GIST_DROPOUT = 0.1, 0.2


class GistReader(nn.Module):
    """An entry's vector: four attention heads over the word embeddings of its gist."""

    def __init__(self, embedding_size: int, size: int) -> None:
        super().__init__()
        biases = torch.tensor(_FIRST_WORDS_BIAS)
        self.attention = nn.Linear(embedding_size, len(biases))
        self.places = nn.Parameter(-torch.linspace(0, 1, GIST_PIECES)[:, None] * biases)
        self.output = nn.Linear(len(biases) * embedding_size, size)
        self.dropout = nn.Dropout(_GIST_DROPOUT)

    def forward(self, gists: Tensor, embeddings: nn.Embedding) -> Tensor:
        """Piece ids [entries, pieces], padded with 0, to vectors [entries, size]."""
        places: Tensor = self.places
        if not self.training:
            # A pack's gists are a few pieces long, so most columns are padding in every row.
            columns = (gists != 0).sum(1).max().clamp(min=1)
            gists, places = gists[:, :columns], places[:columns]
        pieces = functional.layer_norm(embeddings(gists).detach(), [embeddings.embedding_dim])
        is_hidden = gists == 0
        if self.training:
            is_hidden = is_hidden | (torch.rand(gists.shape, device=gists.device) < _PIECE_DROPOUT)
        weights = (self.attention(pieces) + places + NEVER * is_hidden[..., None]).softmax(1)
        # With a matrix as input, the quantizer would rename this layer's weights.
        pooled = (weights.transpose(1, 2) @ pieces).flatten(1)[None]
        vectors: Tensor = self.dropout(functional.gelu(self.output(self.dropout(pooled))))
        return vectors[0]
