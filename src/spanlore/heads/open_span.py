"""The span head that also types by name. Its network gives scores, mention odds and hidden vectors.

A span's vector is its hidden vector followed by the mean of its words. For a type that a user asks
for, p(type | span) = sigmoid(vector . weights + bias + log p(mention)). Several types may hold.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spanlore.features.cases import piece_cases
from spanlore.features.windows import Array, Subwords, Window, piece_ids
from spanlore.heads.word_span import WordSpan, span_edges
from spanlore.linking.evidence import Evidence, Proposals
from spanlore.linking.inputs import linking_inputs

_MAX_DESCRIBED = 10
_MIN_MENTION_ODDS = -5.0
_SPANS_A_WORD = 2  # At most so many spans are typed.


class OpenSpan(WordSpan):
    is_open = True

    def encoder_inputs(self, window: Window) -> dict[str, Array]:
        return {"ids": piece_ids(window), "cases": piece_cases(window)}

    def proposals(self, window: Window, outputs: Sequence[Array], pieces: Array) -> Proposals:
        edges = span_edges(window.word_count, self.settings.max_width)
        return Proposals(window, outputs, pieces, *edges, max_described=_MAX_DESCRIBED)

    def rescorer_inputs(
        self, evidence: Evidence, proposals: Proposals, subwords: Subwords
    ) -> dict[str, Array]:
        inputs = super().rescorer_inputs(evidence, proposals, subwords)
        return inputs | linking_inputs(evidence, proposals)


class TypeVectors(NamedTuple):
    """Types as `weights` [types, size of a span's vector] and `biases` [types].

    `breadths` [types] is the log of the share of all mentions that are of each type.
    """

    weights: Array
    biases: Array
    breadths: Array

    @classmethod
    def from_rows(cls, rows: Array) -> "TypeVectors":
        """From the type reader's outputs [types, size + 2]."""
        return cls(rows[:, :-2], rows[:, -2], log_sigmoid(rows[:, -1]))

    def fits(self, vectors: Array) -> Array:
        """[spans, types]: the log odds of each type, if the span is a mention."""
        # Span by span, because for a larger product BLAS starts threads that compete with ours.
        return np.asarray((self.weights @ vectors[..., None])[..., 0] + self.biases)


def mention_rows(proposals: Proposals, min_odds: float = _MIN_MENTION_ODDS) -> list[int]:
    """The rows of the spans that may be of some type, likeliest first."""
    odds = proposals.mention_odds
    rows = np.flatnonzero(odds > min_odds)
    ranked: list[int] = rows[np.argsort(-odds[rows], kind="stable")].tolist()
    return ranked[: _SPANS_A_WORD * proposals.window.word_count]


def log_sigmoid(odds: Array) -> Array:
    return np.asarray(-np.logaddexp(0, -odds))
