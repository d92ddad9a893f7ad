"""What passes between proposing, retrieving and rescoring, as plain data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spanlore.features.windows import Array, Window, word_means
from spanlore.knowledge.names import NameMatch
from spanlore.text.document import Link

MAX_DESCRIBED = 4  # Candidates with a description, for each span, unless a head takes more.
PROBABLE_ODDS = math.log(0.4 / 0.6)  # Of a span that is likely to be kept.
MIN_AGREEMENT = 0.03
# A catalogue may hold many variants of one product, and any of them is better than none.
MIN_LINK, MIN_CATALOGUE_LINK = 0.4, 0.1
_HEAD_START = 3.5  # Log odds, for each e-fold of words in a catalogue's name.
_NO_SPANS = np.zeros(0, dtype=np.int64)


class Candidate(NamedTuple):
    """An entry that a name may stand for. A bare name has no link and no gist."""

    match: NameMatch
    link: Link | None = None
    gist: Sequence[str] = ()


@dataclass(frozen=True)
class Evidence:
    """The candidates for some of a window's spans, from its encyclopaedias or its catalogues.

    Span `i` is row `rows[i]` of the proposals' scores, with the words `firsts[i]` to `lasts[i]`.
    A match says more in a catalogue. A missing name says something only if the sentence
    `is_covered`, which means that an encyclopaedia knows many of its words.
    """

    rows: Sequence[int]
    firsts: Array
    lasts: Array
    names: Sequence[str]
    candidates: Sequence[Sequence[Candidate]]
    is_encyclopaedic: bool
    is_covered: bool

    @cached_property
    def described(self) -> list[tuple[int, int, Candidate]]:
        """The span, rank and candidate of each entry row. Row 0, "none of them", is left out."""
        return [
            (span, rank, candidate)
            for span, own in enumerate(self.candidates)
            for rank, candidate in enumerate(own)
            if candidate.gist
        ]

    def entry_rows(self, span: int) -> list[int]:
        return [row for row, (owner, _, _) in enumerate(self.described, 1) if owner == span]

    def link(self, row: int) -> Link | None:
        return self.described[row - 1][2].link

    @cached_property
    def overlaps(self) -> Array:
        """[spans, spans]: whether two share a word."""
        return np.asarray(
            (self.firsts[:, None] <= self.lasts) & (self.lasts[:, None] >= self.firsts)
        )

    @cached_property
    def affected(self) -> Array:
        """[spans]: whether the knowledge says anything about it. The others keep their scores."""
        if self.is_covered:
            return np.ones(len(self.rows), dtype=bool)
        is_matched = np.array([bool(own) for own in self.candidates], dtype=bool)
        return np.asarray(self.overlaps[:, is_matched].any(axis=1))


class Rescored(NamedTuple):
    """The rescorer's answer to some evidence. The arrays may be padded at their ends.

    `scores` is [spans, classes], `attention` [spans, entries] and `types` [entries, labels]. Only
    the rescorer of `open-span` gives `links` [spans, entries], the entries' `votes` as span vectors
    [entries, hidden + size], and `mention_changes` [spans].
    """

    evidence: Evidence
    scores: Array
    attention: Array
    types: Array
    links: Array | None = None
    votes: Array | None = None
    mention_changes: Array | None = None

    def with_head_start(self) -> "Rescored":
        """Several words seldom match a catalogue's name by chance, which `open-span` underrates.

        Such a span becomes likelier to be an entity, and to have its likeliest entry's type.
        """
        evidence = self.evidence
        if self.links is None or evidence.is_encyclopaedic:
            return self
        scores = self.scores.copy()
        for span in {span for span, _, _ in evidence.described}:
            weight = math.log(evidence.lasts[span] - evidence.firsts[span] + 1)
            row = max(evidence.entry_rows(span), key=self.links[span].__getitem__)
            labels = scores[span, 1:] + weight * np.log(self.types[row] + 1e-3)
            scores[span, 0] -= _HEAD_START * weight
            scores[span, 1:] = labels - np.logaddexp.reduce(labels)
        return self._replace(scores=scores)

    def linked(self) -> Array:
        """[spans]: whether it is probably an entity, and has an entry for its likeliest label."""
        scores = self.scores[: len(self.evidence.rows)]
        labels = scores[:, 1:].argmax(axis=1)
        has_entry = np.array([bool(self.entry(*each)) for each in enumerate(labels)])
        return np.asarray(has_entry & (-scores[:, 0] > PROBABLE_ODDS))

    def entry(self, span: int, label: int) -> Link | None:
        """The entry for a span with this label, if one agrees with the label."""
        if self.links is not None:
            return self.agreeing(span, self.types[:, label] / self.types.max(axis=1))
        # The entry must explain the label better than any other, and than "none of them".
        rows = [0, *self.evidence.entry_rows(span)]
        best = rows[(self.attention[span, rows] * self.types[rows, label]).argmax()]
        return self.evidence.link(best) if best else self._undescribed(span)

    def agreeing(self, span: int, agreements: Array) -> Link | None:
        """The likeliest entry of those that fit a type, given each one's fit [entries] up to 1."""
        assert self.links is not None
        own, chances = self.evidence.entry_rows(span), self.links[span] * np.sqrt(agreements)
        # What the type takes from one entry goes to the others, and to "none of them" in row 0.
        chances /= max(self.links[span, 0] + chances[own].sum(), 1e-30)
        rows = [row for row in own if agreements[row] > MIN_AGREEMENT]
        least = MIN_LINK if self.evidence.is_encyclopaedic else MIN_CATALOGUE_LINK
        if rows and chances[best := max(rows, key=chances.__getitem__)] > least:
            return self._scored(span, best, chances)
        return self._undescribed(span)

    def likeliest(self, span: int) -> Link | None:
        """The likeliest entry, however low its score. The span's probable types have a say."""
        if not (rows := self.evidence.entry_rows(span)):
            return self._undescribed(span)
        if self.links is None:
            return self.evidence.link(max(rows, key=self.attention[span].__getitem__))
        chances = self.links[span] * np.sqrt(self._agreements(span))
        chances *= self.links[span, rows].sum() / max(chances[rows].sum(), 1e-30)
        return self._scored(span, max(rows, key=chances.__getitem__), chances)

    def _agreements(self, span: int) -> Array:
        """[entries]: each one's fit to the span's labels, up to 1. All fit a span with no label."""
        fits = self.types / self.types.max(axis=1, keepdims=True) @ np.exp(self.scores[span, 1:])
        unlabelled = (1 + np.tanh(self.scores[span, 0] / 2)) / 2
        return np.asarray(unlabelled + (1 - unlabelled) * fits)

    def _scored(self, span: int, best: int, chances: Array) -> Link | None:
        ranked = sorted(
            self.evidence.entry_rows(span), key=lambda row: (row != best, -chances[row])
        )
        links = ((self.evidence.link(row), float(chances[row])) for row in ranked)
        scored = [link._replace(score=score) for link, score in links if link]
        return scored[0]._replace(others=tuple(scored[1:])) if scored else None

    def _undescribed(self, span: int) -> Link | None:
        """Without a description, a typo cannot be told from another word, so it must be exact."""
        own = self.evidence.candidates[span]
        return next((each.link for each in own if not each.gist and not each.match.edits), None)


@dataclass(frozen=True, slots=True)
class Proposals:
    """A head's `outputs` for one window, with the encoder's vectors `pieces` [pieces, size].

    Only a head that scores spans of words can be linked. Row `i` of its first output is then the
    span from word `firsts[i]` to `lasts[i]`. `links` are the rescorer's answers, best source first.
    The rows `wanted` are looked up however unlikely. Each span gets up to `max_described` entries.
    """

    window: Window
    outputs: Sequence[Array]
    pieces: Array
    firsts: Array = field(default_factory=lambda: _NO_SPANS)
    lasts: Array = field(default_factory=lambda: _NO_SPANS)
    links: Sequence[Rescored] = ()
    wanted: Sequence[int] = ()
    max_described: int = MAX_DESCRIBED

    @property
    def scores(self) -> Array:
        """[spans, classes], where class 0 is "no entity"."""
        return self.outputs[0][: len(self.firsts)]

    @property
    def mention_odds(self) -> Array:
        """[spans]: the log odds of being of any type at all. Only `open-span` gives them."""
        return self.outputs[1][: len(self.firsts)]

    def odds(self) -> Array:
        """[spans]: the log odds of being an entity."""
        scores = self.scores
        peaks = scores.max(axis=1)
        entity = np.log(np.exp(scores[:, 1:] - peaks[:, None]).sum(axis=1) + 1e-30)
        return np.asarray(entity + peaks - scores[:, 0])

    def rows_of(self, first: int, last: int) -> list[int]:
        """The row of this span, or none if it is too wide to be scored."""
        return [int(row) for row in np.flatnonzero((self.firsts == first) & (self.lasts == last))]

    def names(self, rows: Sequence[int]) -> list[str]:
        words = self.window.words
        return [" ".join(words[self.firsts[row] : self.lasts[row] + 1]) for row in rows]

    def span_vectors(self, rows: Sequence[int] | Array) -> Array:
        """[rows, hidden + size]: each span's hidden vector, and the mean of its words' vectors."""
        words = np.arange(self.window.word_count)
        firsts, lasts = self.firsts[rows, None], self.lasts[rows, None]
        shares = ((firsts <= words) & (words <= lasts)) / (lasts - firsts + 1).astype(np.float32)
        # Row by row, so that BLAS keeps to this thread.
        means = (shares @ word_means(self.window))[:, None] @ self.pieces[: len(self.window.ids)]
        return np.concatenate([self.outputs[2][rows], means[:, 0]], axis=1)

    def answers(self, first: int, last: int) -> Iterator[tuple[Rescored, int]]:
        """Each answer that has this span, with the span's number in it. The best comes first."""
        for answer in self.links:
            evidence = answer.evidence
            for span in np.flatnonzero((evidence.firsts == first) & (evidence.lasts == last)):
                yield answer, int(span)

    def entry(self, first: int, last: int, label: int) -> Link | None:
        """The entry for a span with this label, from the first source that has one."""
        links = (answer.entry(span, label) for answer, span in self.answers(first, last))
        return next(filter(None, links), None)

    def rescored(self, answers: Sequence[Rescored]) -> "Proposals":
        """With the scores of the answers, of which the best source comes first.

        An earlier answer overrules a later one only around the spans that it links, and not inside
        a longer name that the later one knows. So a catalogue's names are linked as they are on
        their own, but a perfume called Paris does not break up `paris hilton`.
        """
        scores, links = self.scores.copy(), list[Rescored]()
        for answer in map(Rescored.with_head_start, reversed(answers)):
            evidence, changed = answer.evidence, answer.evidence.affected
            if links:
                is_linked = answer.linked() & ~_inside_names(evidence, links[0])
                changed = np.asarray(evidence.overlaps[:, is_linked].any(axis=1))
            if changed.any() or self.wanted:
                scores[np.array(evidence.rows)[changed]] = answer.scores[: len(changed)][changed]
                links.insert(0, answer)
        return replace(self, outputs=[scores, *self.outputs[1:]], links=links)


def _inside_names(evidence: Evidence, other: Rescored) -> Array:
    """[spans]: whether it lies in a longer span that the other answer links by an exact name."""
    is_exact = np.array([bool(own) and not own[0].match.edits for own in other.evidence.candidates])
    is_name = other.linked() & is_exact
    firsts, lasts = other.evidence.firsts[is_name], other.evidence.lasts[is_name]
    ours = evidence.firsts[:, None], evidence.lasts[:, None]
    holds = (firsts <= ours[0]) & (lasts >= ours[1]) & (lasts - firsts > ours[1] - ours[0])
    return np.asarray(holds.any(axis=1))
