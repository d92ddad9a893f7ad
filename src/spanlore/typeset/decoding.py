"""Giving spans the user's types, from their vectors, their entries and a catalogue's matches."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spanlore.features.windows import Array, without_overlaps
from spanlore.heads.head import MIN_ALTERNATIVE
from spanlore.heads.open_span import TypeVectors, log_sigmoid, mention_rows
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.linking.evidence import Proposals
from spanlore.text.document import Link, Span
from spanlore.text.words import name_key
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.kinds import kind_keys
from spanlore.typeset.matching import Match, find_matches
from spanlore.typeset.wording import has_dictionary, is_ordinary

# These were chosen on the dev sets that docs/benchmarks.md names.
THRESHOLD = 0.45
NARROWNESS = 0.3  # A chemist is also a person, so the narrower type gets a lead.
VOTE = 0.4  # The weight of a sure entry's kind, beside that of the sentence.
# A kind says only part of what a thing is, so it counts for a type more than against one.
MAX_FOR, MAX_AGAINST = 4.0, 1.0
KNOWN = 1.0  # The weight of what knowledge says of a span being a mention at all.
EXAMPLE, OWN_NAME, MATCH, TYPO, WIDTH = 2.0, 6.0, 3.0, 1.0, 2.0  # Changes of log odds.
_NO_MENTION = math.log(0.001)
_LOOKED_UP = math.log(0.03)

Ranked = tuple[float, Span]


@dataclass(frozen=True)
class AskedTypes:
    """A set of types with their vectors. The catalogues of `kbs` give matches."""

    types: TypeSet
    vectors: TypeVectors
    kbs: Sequence[KnowledgeBase] = ()

    def wanted(self, proposals: Proposals) -> list[int]:
        """The rows that are worth a look-up, since they may be of one of the types."""
        rows = mention_rows(proposals, _LOOKED_UP)
        odds = self.vectors.fits(proposals.span_vectors(rows)).max(axis=1)
        odds += log_sigmoid(proposals.mention_odds[rows])
        return [row for row, own in zip(rows, odds, strict=True) if own > _LOOKED_UP]

    def decode(self, proposals: Proposals, own: Sequence[Span]) -> list[Span]:
        """Spans that do not overlap. With `keep`, the model's `own` fill what these leave free.

        A catalogue's match has its type, unless it overlaps a span that fits better, or is only
        ordinary words that surely name nothing here.
        """
        window = proposals.window
        matches = find_matches(window.words, self.kbs, self.types, window.lang)
        matched = [proposals.rows_of(match.first, match.last) for match in matches]
        rows = list(dict.fromkeys([*mention_rows(proposals), *(r for m in matched for r in m)]))
        odds = self._odds(proposals, rows)
        by_row = dict(zip(rows, odds, strict=True))
        found = [
            self._matched(match, by_row[row[0]] if row else None)
            for match, row in zip(matches, matched, strict=True)
            if not (row and _is_ordinary(proposals, row[0], match))
        ]
        taken = {span[:2] for _, span in found}
        found += [each for each in self._guessed(proposals, rows, odds) if each[1][:2] not in taken]
        found.sort(key=lambda each: -each[0])
        return without_overlaps([*(span for _, span in found), *(own if self.types.keep else ())])

    def _odds(self, proposals: Proposals, rows: Sequence[int]) -> Array:
        """[rows, types]: the log odds, in which each span's entries have had their vote."""
        fits = self.vectors.fits(proposals.span_vectors(rows))
        mentions, places = proposals.mention_odds[rows], {row: at for at, row in enumerate(rows)}
        for answer in proposals.links[:1]:
            assert answer.links is not None and answer.votes is not None
            assert answer.mention_changes is not None
            votes = self.vectors.fits(answer.votes[1:])
            for span, row in enumerate(answer.evidence.rows):
                if (at := places.get(row)) is not None and answer.evidence.affected[span]:
                    changes = (votes - fits[at]).clip(-MAX_AGAINST, MAX_FOR)
                    fits[at] += VOTE * answer.links[span, 1:] @ changes
                    mentions[at] += KNOWN * answer.mention_changes[span]
        odds = fits + log_sigmoid(mentions)[:, None]
        for at, name in enumerate(proposals.names(rows)):
            for column, is_example in self._listed.get(name_key(name), ()):
                odds[at, column] += EXAMPLE - min(fits[at, column], 0) if is_example else -OWN_NAME
        return np.asarray(odds)

    @cached_property
    def _listed(self) -> Mapping[str, list[tuple[int, bool]]]:
        """By a name's key, the types of which it is an example, or else the name.

        The word "restaurants" names no restaurant.
        """
        listed: dict[str, list[tuple[int, bool]]] = {}
        for column, each in enumerate(self.types.types):
            examples = {name_key(example) for example in each.examples}
            for key in examples | set(kind_keys(each.name)):
                listed.setdefault(key, []).append((column, key in examples))
        return listed

    def _guessed(self, proposals: Proposals, rows: Sequence[int], odds: Array) -> Iterator[Ranked]:
        logs, labels = log_sigmoid(odds), self.types.labels
        for at in np.flatnonzero(logs.max(axis=1) > math.log(THRESHOLD)).tolist():
            ranks = logs[at] - NARROWNESS * self.vectors.breadths
            best, *others = np.argsort(-ranks, kind="stable")[:4].tolist()
            # The span is of one of the types, and these are the chances of each.
            shares = np.exp(2 * (ranks - ranks[best]))
            chances = (shares / shares.sum() * np.exp(logs[at].max())).tolist()
            first, last = int(proposals.firsts[rows[at]]), int(proposals.lasts[rows[at]])
            entry = self._entry(proposals, first, last, best)
            runners = tuple((labels[n], chances[n]) for n in others if chances[n] > MIN_ALTERNATIVE)
            yield odds[at].max(), Span(first, last, labels[best], chances[best], entry, runners)

    def _entry(self, proposals: Proposals, first: int, last: int, column: int) -> Link | None:
        """The likeliest entry whose kind does not rule the type out."""
        for answer, span in proposals.answers(first, last):
            assert answer.votes is not None
            chances = np.exp(log_sigmoid(self.vectors.fits(answer.votes)[:, column]))
            if link := answer.agreeing(span, chances):
                return link
        return None

    def _matched(self, match: Match, odds: Array | None) -> Ranked:
        """A match too wide for the model to score is taken on trust."""
        own = 0.0 if odds is None else float(odds[self.types.labels.index(match.label)])
        own += MATCH - TYPO * (match.edits + (match.how != "exact"))
        score = 1 / (1 + math.exp(-max(own, -20)))
        span = Span(match.first, match.last, match.label, score, match.entry, source="entry")
        return own + WIDTH * math.log(match.last - match.first + 1), span


def _is_ordinary(proposals: Proposals, row: int, match: Match) -> bool:
    """A brand called Next is not meant in "when is the next delivery"."""
    words, lang = proposals.window.words[match.first : match.last + 1], proposals.window.lang
    is_ruled_out = proposals.mention_odds[row] < _NO_MENTION and has_dictionary(lang)
    return is_ruled_out and all(is_ordinary(word, lang) for word in words)
