"""What passes between proposing, retrieving and rescoring: plain data, and its named features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from spanlore.features.windows import Array, Subwords, Window, word_means
from spanlore.knowledge.entry import MatchKind
from spanlore.knowledge.names import NameMatch
from spanlore.text.document import Link

GIST_PIECES = 24
MAX_DESCRIBED = 4  # Candidates with a description, for each span.
RELATIONS = ("inside", "around", "across", "apart")
_PROBABLE_ODDS = math.log(0.4 / 0.6)  # Our recipes keep a span from a probability of 0.4 on.
_NO_SPANS = np.zeros(0, dtype=np.int64)


class Candidate(NamedTuple):
    """An entry that a name may stand for. A bare name has no link and no gist."""

    match: NameMatch
    link: Link | None = None
    gist: Sequence[str] = ()


class SpanFeatures(NamedTuple):
    """How a span's name matched. Trained rescorers depend on the order of the fields."""

    exact_and_described: bool
    exact_and_undescribed: bool
    one_edit_and_described: bool
    one_edit_and_undescribed: bool
    two_edits_and_described: bool
    two_edits_and_undescribed: bool
    missing_though_covered: bool
    in_encyclopaedia: bool
    sentence_is_covered: bool
    respaced: bool
    described_share: float
    several_words: bool
    over_4_characters: bool
    over_7_characters: bool
    over_11_characters: bool
    over_17_characters: bool


class EntryFeatures(NamedTuple):
    """How one candidate matched. Trained rescorers depend on the order of the fields."""

    by_title: bool
    by_short_title: bool
    by_alias: bool
    by_other_language: bool
    ranked_first: bool
    ranked_second: bool
    ranked_third: bool
    ranked_fourth: bool
    one_edit: bool
    two_edits: bool
    respaced: bool
    foreign: bool
    over_2_other_names: bool
    over_15_other_names: bool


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

    `scores` is [spans, classes], `attention` [spans, entries] and `types` [entries, labels].
    """

    evidence: Evidence
    scores: Array
    attention: Array
    types: Array

    def linked(self) -> Array:
        """[spans]: whether it is probably an entity, and has an entry for its likeliest label."""
        scores = self.scores[: len(self.evidence.rows)]
        labels = scores[:, 1:].argmax(axis=1)
        has_entry = np.array([bool(self.entry(*each)) for each in enumerate(labels)])
        return np.asarray(has_entry & (-scores[:, 0] > _PROBABLE_ODDS))

    def entry(self, span: int, label: int) -> Link | None:
        """The entry that explains the label better than any other, and than "none of them"."""
        best, link = self.attention[span, 0] * self.types[0, label], None
        for row, (owner, _, candidate) in enumerate(self.evidence.described, 1):
            if owner == span and (fit := self.attention[span, row] * self.types[row, label]) > best:
                best, link = fit, candidate.link
        # Without a description, a typo cannot be told from another word, so it must be exact.
        own = self.evidence.candidates[span]
        return link or next((c.link for c in own if not c.gist and not c.match.edits), None)


@dataclass(frozen=True, slots=True)
class Proposals:
    """A head's `outputs` for one window, with the encoder's vectors `pieces` [pieces, size].

    Only a head that scores spans of words can be linked. Row `i` of its first output is then the
    span from word `firsts[i]` to `lasts[i]`. `links` are the rescorer's answers, best source first.
    """

    window: Window
    outputs: Sequence[Array]
    pieces: Array
    firsts: Array = field(default_factory=lambda: _NO_SPANS)
    lasts: Array = field(default_factory=lambda: _NO_SPANS)
    links: Sequence[Rescored] = ()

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
        means = shares @ word_means(self.window) @ self.pieces[: len(self.window.ids)]
        return np.concatenate([self.outputs[2][rows], means], axis=1)

    def entry(self, first: int, last: int, label: int) -> Link | None:
        """The entry for a span with this label, from the first source that has one."""
        for answer in self.links:
            evidence = answer.evidence
            for span in np.flatnonzero((evidence.firsts == first) & (evidence.lasts == last)):
                if link := answer.entry(int(span), label):
                    return link
        return None

    def rescored(self, answers: Sequence[Rescored]) -> "Proposals":
        """With the scores of the answers, of which the best source comes first.

        An earlier answer overrules a later one only around the spans that it links, and not inside
        a longer name that the later one knows. So a catalogue's names are linked as they are on
        their own, but a perfume called Paris does not break up `paris hilton`.
        """
        scores, links = self.scores.copy(), list[Rescored]()
        for answer in reversed(answers):
            evidence, changed = answer.evidence, answer.evidence.affected
            if links:
                is_linked = answer.linked() & ~_inside_names(evidence, links[0])
                changed = np.asarray(evidence.overlaps[:, is_linked].any(axis=1))
            if changed.any():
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


def rescorer_inputs(evidence: Evidence, scores: Array, subwords: Subwords) -> dict[str, Array]:
    """The rescorer's inputs, under the names that exported graphs have for them.

    scores [spans, classes]; span_facts [spans, SpanFeatures]; relations [spans, RELATIONS, spans];
    gists [entries, GIST_PIECES]; entry_facts [entries, EntryFeatures]; owners [spans, entries].
    """
    described = evidence.described
    gists = np.zeros((len(described) + 1, GIST_PIECES), dtype=np.int64)
    entries = np.zeros((len(gists), len(EntryFeatures._fields)), dtype=np.float32)
    owners = np.zeros((len(evidence.rows), len(gists)), dtype=np.float32)
    owners[:, 0] = 1
    for row, (span, rank, candidate) in enumerate(described, 1):
        pieces = list(
            islice(chain.from_iterable(map(subwords.pieces, candidate.gist)), GIST_PIECES)
        )
        gists[row, : len(pieces)] = pieces
        entries[row] = _entry_features(rank, candidate.match)
        owners[span, row] = 1
    spans = [_span_features(evidence, span) for span in range(len(evidence.rows))]
    return {
        "scores": scores[list(evidence.rows)],
        "span_facts": np.array(spans, dtype=np.float32),
        "relations": _relations(evidence),
        "gists": gists,
        "entry_facts": entries,
        "owners": owners,
    }


def _span_features(evidence: Evidence, span: int) -> SpanFeatures:
    name, candidates = evidence.names[span], evidence.candidates[span]
    edits = candidates[0].match.edits if candidates else None
    described = sum(bool(candidate.gist) for candidate in candidates)
    return SpanFeatures(
        exact_and_described=edits == 0 and described > 0,
        exact_and_undescribed=edits == 0 and not described,
        one_edit_and_described=edits == 1 and described > 0,
        one_edit_and_undescribed=edits == 1 and not described,
        two_edits_and_described=edits == 2 and described > 0,
        two_edits_and_undescribed=edits == 2 and not described,
        missing_though_covered=evidence.is_covered and not candidates,
        in_encyclopaedia=evidence.is_encyclopaedic,
        sentence_is_covered=evidence.is_covered,
        respaced=bool(candidates) and candidates[0].match.is_respaced,
        described_share=described / MAX_DESCRIBED,
        several_words=" " in name,
        over_4_characters=len(name) > 4,
        over_7_characters=len(name) > 7,
        over_11_characters=len(name) > 11,
        over_17_characters=len(name) > 17,
    )


def _entry_features(rank: int, match: NameMatch) -> EntryFeatures:
    return EntryFeatures(
        by_title=match.kind == MatchKind.TITLE,
        by_short_title=match.kind == MatchKind.SHORT_TITLE,
        by_alias=match.kind == MatchKind.ALIAS,
        by_other_language=match.kind == MatchKind.OTHER_LANGUAGE,
        ranked_first=rank == 0,
        ranked_second=rank == 1,
        ranked_third=rank == 2,
        ranked_fourth=rank == 3,
        one_edit=match.edits == 1,
        two_edits=match.edits == 2,
        respaced=match.is_respaced,
        foreign=match.is_foreign,
        over_2_other_names=match.fame > 2,
        over_15_other_names=match.fame > 15,
    )


def _relations(evidence: Evidence) -> Array:
    """[spans, RELATIONS, spans]: where the second span lies, as seen from the first."""
    firsts, lasts, overlaps = evidence.firsts, evidence.lasts, evidence.overlaps
    holds = (firsts[:, None] <= firsts) & (lasts[:, None] >= lasts)
    kinds = [holds & ~holds.T, holds.T & ~holds, overlaps & ~holds & ~holds.T, ~overlaps]
    return np.stack(kinds, axis=1).astype(np.float32)
