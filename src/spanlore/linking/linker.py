"""The look-up: which proposed spans are searched for, how hard, and in which sources."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import NamedTuple, Protocol

import numpy as np

from spanlore.features.windows import Array, Window
from spanlore.knowledge.entry import MatchKind, gist
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.names import LIMIT, NameFinder, NameMatch, allowed_edits
from spanlore.linking.evidence import MAX_DESCRIBED, PROBABLE_ODDS, Candidate, Evidence, Proposals
from spanlore.text.document import Link
from spanlore.text.inflection import is_inflecting
from spanlore.text.words import name_key

GIST_WORDS = 20
_KIND_LENGTH = 200  # A catalogue's cell may be far longer, and would be repeated for each entity.
_SPANS, _WORDS = 8, 24  # At most this many spans are looked up for this many words.
_COVERED_SHARE = 0.4  # Of a sentence's words, the share that an encyclopaedia must know.


class Effort(NamedTuple):
    """The log odds that a span needs to be looked up, and the most typos that its name may have."""

    min_odds: float
    edits: int


# Among millions of names, a second edit costs ten times the first and mostly finds other things.
ENCYCLOPAEDIA = Effort(min_odds=math.log(0.02), edits=1)
CATALOGUE = Effort(min_odds=math.log(0.002), edits=2)


class Retrieves(Protocol):
    """The step `retrieve`. Training has a version of its own, which simulates other knowledge."""

    def retrieve(self, batch: Sequence[Proposals]) -> list[list[Evidence]]:
        """The evidence for each window, the best source first."""


class Sources:
    """Sources of several knowledge bases, searched as one. The earlier one wins a tie."""

    def __init__(self, parts: Sequence[tuple[KnowledgeBase, NameFinder]], cache_size: int) -> None:
        self.finders = [finder for _, finder in parts]
        self.candidates: Callable[..., list[Candidate]] = lru_cache(cache_size)(
            partial(_candidates, parts)
        )

    def covers(self, words: Sequence[str]) -> bool:
        """Whether so many of the words are known that a missing name is probably no name."""
        words = [word for word in words if word[:1].isalpha()]
        known = sum(any(finder.knows(word) for finder in self.finders) for word in words)
        return known > _COVERED_SHARE * len(words)


class Linker:
    """Looks spans up in the catalogues and in the encyclopaedias of some knowledge bases.

    The two are searched apart, so a catalogue is searched as hard beside Wikipedia as alone.
    Threads may share a linker.
    """

    def __init__(self, kbs: Sequence[KnowledgeBase], cache_size: int) -> None:
        self.catalogues = Sources([(kb, kb.catalogue) for kb in kbs if kb.catalogue], cache_size)
        self.encyclopaedias = Sources(
            [(kb, kb.encyclopaedia) for kb in kbs if kb.encyclopaedia], cache_size
        )
        self._lock = Lock()

    def retrieve(self, batch: Sequence[Proposals]) -> list[list[Evidence]]:
        """The evidence for each window, that of the catalogues first."""
        # Look-ups hold the GIL, so a second thread would add contention and no speed.
        with self._lock:
            return [self._evidence(proposals) for proposals in batch]

    def _evidence(self, proposals: Proposals) -> list[Evidence]:
        odds, found = proposals.odds(), []
        if self.catalogues.finders:
            found.append(self._in_catalogues(proposals, odds))
        if self.encyclopaedias.finders:
            found.append(self._in_encyclopaedias(proposals, odds))
        return [evidence for evidence in found if evidence.affected.any()]

    def _in_encyclopaedias(self, proposals: Proposals, odds: Array) -> Evidence:
        window, sources = proposals.window, self.encyclopaedias
        rows = sorted(
            {*likeliest(odds, ENCYCLOPAEDIA.min_odds, window.word_count), *proposals.wanted}
        )
        names = proposals.names(rows)
        edits = [ENCYCLOPAEDIA.edits * _may_be_misspelt(proposals, row, odds) for row in rows]
        rest = proposals.max_described, window.is_lang_assumed
        candidates = [
            sources.candidates(name, window.lang, own, *rest)
            for name, own in zip(names, edits, strict=True)
        ]
        edges = proposals.firsts[rows], proposals.lasts[rows]
        return Evidence(rows, *edges, names, candidates, True, sources.covers(window.words))

    def _in_catalogues(self, proposals: Proposals, odds: Array) -> Evidence:
        """Beside the likely spans, this looks at every name that a catalogue knows."""
        window = proposals.window
        rows = likeliest(odds, CATALOGUE.min_odds, window.word_count)
        for finder in self.catalogues.finders:
            for mention in finder.find(window.words, window.lang):
                rows += proposals.rows_of(mention.first, mention.last)
        rows = sorted({*rows, *proposals.wanted})
        names = proposals.names(rows)
        limit = proposals.max_described
        candidates = [self._catalogue_candidates(name, window, limit) for name in names]
        edges = proposals.firsts[rows], proposals.lasts[rows]
        return Evidence(rows, *edges, names, candidates, False, False)

    def _catalogue_candidates(self, name: str, window: Window, limit: int) -> Sequence[Candidate]:
        """The title of an encyclopaedia's article is not taken for a typo of a product."""
        lang, is_assumed = window.lang, window.is_lang_assumed
        found = self.catalogues.candidates(name, lang, CATALOGUE.edits, limit, is_assumed)
        if found and found[0].match.edits:
            exact = self.encyclopaedias.candidates(name, lang, 0, limit)
            if any(each.gist and each.match.kind <= MatchKind.SHORT_TITLE for each in exact):
                return ()
        return found


def likeliest(odds: Array, min_odds: float, word_count: int) -> list[int]:
    """The rows of `odds` [spans] that are worth a look-up, best first."""
    rows = np.flatnonzero(odds > min_odds)
    limit = _SPANS * math.ceil(word_count / _WORDS)
    return [int(row) for row in rows[np.argsort(-odds[rows], kind="stable")[:limit]]]


def _may_be_misspelt(proposals: Proposals, row: int, odds: Array) -> bool:
    """Near matches are slow, and an unlikely span of the vocabulary's own words needs none."""
    start, stop, bounds = proposals.firsts[row], proposals.lasts[row] + 1, proposals.window.bounds
    is_split = bounds[stop] - bounds[start] > stop - start
    return bool(is_split or odds[row] > PROBABLE_ODDS or proposals.window.given)


def _candidates(
    parts: Sequence[tuple[KnowledgeBase, NameFinder]],
    name: str,
    lang: str | None,
    edits: int,
    limit: int = MAX_DESCRIBED,
    is_lang_assumed: bool = False,
) -> list[Candidate]:
    """The best few entries with a description, and then the best one without.

    If no entry has the name itself, it may be inflected, which counts as one of the `edits`.
    Failing that, the entries may be up to `edits` typos away, as the name's length allows.
    """
    ranked = max(limit + 1, LIMIT)
    found = [(kb, match) for kb, finder in parts for match in finder.look_up(name, lang, ranked)]
    may_be_inflected = edits and not is_lang_assumed and is_inflecting(lang)
    if may_be_inflected and all(match.kind == MatchKind.BARE_NAME for _, match in found):
        bases = [(kb, m) for kb, finder in parts for m in finder.inflected(name, lang, ranked)]
        if not found or any(match.kind != MatchKind.BARE_NAME for _, match in bases):
            found = bases
    if edits and not found:
        edits = min(edits, allowed_edits(name_key(name)))
        found = [
            (kb, match) for kb, finder in parts for match in finder.near(name, lang, edits=edits)
        ]
    if len(parts) > 1:
        found.sort(key=lambda each: each[1].quality)
    described = [each for each in found if not each[1].is_undescribed][:limit]
    undescribed = [each for each in found if each[1].is_undescribed][:1]
    return [_candidate(*each) for each in (*described, *undescribed)]


def _candidate(kb: KnowledgeBase, match: NameMatch) -> Candidate:
    if match.kind == MatchKind.BARE_NAME:
        return Candidate(match)
    entry = kb.entry(match)
    words = () if match.is_undescribed else gist(entry, GIST_WORDS)
    link = Link(entry.id or "", entry.title, entry.lang, entry.kind[:_KIND_LENGTH], entry.wikidata)
    return Candidate(match, link, words)
