"""The span head that also types by name. Its network gives scores, mention odds and hidden vectors.

A span's vector is its hidden vector followed by the mean of its words. For a type t that a user asks
for, p(t | span) = sigmoid(vector . weights(t) + bias(t) + log p(mention)).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spanlore.features.cases import piece_cases
from spanlore.features.windows import Array, Subwords, Window, piece_ids, without_overlaps
from spanlore.heads.word_span import WordSpan, span_edges
from spanlore.linking.evidence import Evidence, Proposals
from spanlore.linking.inputs import linking_inputs
from spanlore.text.document import Span

_MAX_DESCRIBED = 10
_MIN_MENTION_ODDS = -5.0
_SPANS_A_WORD = 2  # At most so many spans are typed.
NARROWNESS = 0.35
THRESHOLD = 0.15


class AskedTypes(NamedTuple):
    """Types as vectors: `weights` [types, size of a span's vector] and `biases` [types].

    `breadths` [types] is the log of the share of all mentions that are of each type.
    """

    names: Sequence[str]
    weights: Array
    biases: Array
    breadths: Array

    @classmethod
    def from_rows(cls, names: Sequence[str], rows: Array) -> "AskedTypes":
        """From the type reader's outputs [types, size + 2]."""
        return cls(names, rows[:, :-2], rows[:, -2], log_sigmoid(rows[:, -1]))


class OpenSpan(WordSpan):
    reads_types = True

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


def mention_rows(proposals: Proposals) -> Array:
    """The rows of the spans that may be of some type, likeliest first."""
    odds = proposals.mention_odds
    rows = np.flatnonzero(odds > _MIN_MENTION_ODDS)
    return rows[np.argsort(-odds[rows], kind="stable")][
        : _SPANS_A_WORD * proposals.window.word_count
    ]


def type_odds(proposals: Proposals, rows: Array, asked: AskedTypes) -> Array:
    """[rows, types]: the log odds that each span is of each type. Several types may hold."""
    fits = proposals.span_vectors(rows) @ asked.weights.T + asked.biases
    return np.asarray(fits + log_sigmoid(proposals.mention_odds[rows])[:, None])


def decode_types(proposals: Proposals, asked: AskedTypes) -> list[Span]:
    """Spans that do not overlap. A chemist is also a person, so the narrower type gets a lead."""
    rows = mention_rows(proposals)
    logs = log_sigmoid(type_odds(proposals, rows, asked))
    choices = (logs - NARROWNESS * asked.breadths).argmax(axis=1)
    best = np.exp(logs.max(axis=1))
    return without_overlaps(
        Span(
            int(proposals.firsts[rows[at]]),
            int(proposals.lasts[rows[at]]),
            asked.names[choices[at]],
            float(np.exp(logs[at, choices[at]])),
        )
        for at in np.argsort(-best, kind="stable")
        if best[at] > THRESHOLD
    )


def log_sigmoid(odds: Array) -> Array:
    return np.asarray(-np.logaddexp(0, -odds))
