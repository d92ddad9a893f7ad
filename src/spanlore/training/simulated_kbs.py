"""Look-ups for training, which make one knowledge base stand for the many that users will bring."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from spanlore.knowledge.entry import Entry, MatchKind, gist
from spanlore.knowledge.indexes.names import FAMOUS
from spanlore.knowledge.names import NameMatch, allowed_edits
from spanlore.linking.evidence import MAX_DESCRIBED, Candidate, Evidence, Proposals
from spanlore.linking.linker import CATALOGUE, ENCYCLOPAEDIA, GIST_WORDS, Linker, likeliest
from spanlore.text.words import name_key
from spanlore.training.batches import Example
from spanlore.training.distant.records import GoldLink

# Shares of the sentences for which the encyclopaedia is thinned out to look like a catalogue.
_SMALL, _SMALL_IF_INVENTED, _LARGE_CATALOGUE = 0.15, 0.5, 0.07
_KEPT_ENTITIES, _KEPT_OTHERS = 0.6, 0.05  # The shares of the spans that such a catalogue knows.
_NEAR_IF_UNLIKELY = 0.07  # The share of unlikely spans that get near matches all the same.
# The encoder soon knows its training sentences, and would leave no wrong span to learn from.
_MIN_ODDS, _MIN_SPANS = math.log(0.0002), 3
_PACKED = 0.5  # The share of sentences whose entries have only their kinds, as in a pack.
_TITLE = NameMatch(0, False, False, False, 0, MatchKind.TITLE, 0, FAMOUS, 0)
_LABEL_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{L}+")


@dataclass(frozen=True)
class TrainingLinker:
    """The step `retrieve` for a batch of `examples`. Gold spans are always looked up."""

    linker: Linker
    examples: Sequence[Example]

    def retrieve(self, batch: Sequence[Proposals]) -> list[list[Evidence]]:
        found = (self._evidence(*each) for each in zip(batch, self.examples, strict=True))
        return [[evidence] if evidence.affected.any() else [] for evidence in found]

    def _evidence(self, proposals: Proposals, example: Example) -> Evidence:
        chance, window, odds = random.Random(example.seed), proposals.window, proposals.odds()
        mentions = example.annotated.mentions if example.annotated else ()
        links = {row: m.link for m in mentions for row in proposals.rows_of(m.first, m.last)}
        gold = {row for span in example.spans for row in proposals.rows_of(span.first, span.last)}
        gold.update(links)
        if example.annotated:
            odds = np.maximum(odds, proposals.mention_odds)
        likely = [
            *likeliest(odds, ENCYCLOPAEDIA.min_odds if mentions else _MIN_ODDS, window.word_count),
            *likeliest(odds, -math.inf, window.word_count)[:_MIN_SPANS],
        ]
        rows, draw = sorted(gold.union(likely)), chance.random()
        has_encyclopaedia = bool(self.linker.encyclopaedias.finders)
        is_small = draw < (_SMALL_IF_INVENTED if example.real_name else _SMALL)
        is_packed = proposals.max_described > MAX_DESCRIBED and chance.random() < _PACKED
        is_thinned = has_encyclopaedia and (is_small or draw > 1 - _LARGE_CATALOGUE)

        def candidates(row: int, name: str) -> Sequence[Candidate]:
            if row in gold and example.real_name:
                return self._of_invented(name, example, chance)
            if is_thinned and chance.random() > (_KEPT_ENTITIES if row in gold else _KEPT_OTHERS):
                return ()
            is_likely = row in gold or odds[row] > ENCYCLOPAEDIA.min_odds
            edits = CATALOGUE.edits if is_likely or chance.random() < _NEAR_IF_UNLIKELY else 0
            edits = min(edits, ENCYCLOPAEDIA.edits) if example.annotated else edits
            found = self._candidates(name, window.lang, edits, proposals.max_described)
            found = _without_own_link(found, link) if (link := links.get(row)) else found
            found = list(map(_as_packed, found)) if is_packed else found
            return ([each for each in found if each.gist] or found) if is_thinned else found

        names = proposals.names(rows)
        return Evidence(
            *(rows, proposals.firsts[rows], proposals.lasts[rows], names),
            list(map(candidates, rows, names)),
            is_encyclopaedic=has_encyclopaedia and not is_small,
            is_covered=not is_thinned and self.linker.encyclopaedias.covers(window.words),
        )

    def _candidates(
        self, name: str, lang: str | None, edits: int, limit: int = MAX_DESCRIBED
    ) -> list[Candidate]:
        """The catalogue's candidates, unless the encyclopaedia's match more closely."""
        sources = self.linker.catalogues, self.linker.encyclopaedias
        found = filter(None, (each.candidates(name, lang, edits, limit) for each in sources))
        return min(found, key=lambda own: own[0].match.edits, default=[])

    def _of_invented(self, name: str, example: Example, chance: random.Random) -> list[Candidate]:
        """The real name's entries, often as brief as a catalogue's, and sometimes a typo away."""
        real = self._candidates(example.real_name, example.window.lang, 0)
        found = [each for each in real if each.gist]
        if (draw := chance.random()) < 0.1:  # A catalogue's kind may be the name of a label.
            found = [Candidate(_TITLE, gist=_LABEL_WORD.findall(example.spans[0].label))]
        elif draw < 0.25 or not found:  # It may also be a name itself, such as "rain jacket".
            found = [Candidate(_TITLE, gist=example.real_name.split())]
        elif draw < 0.7:
            length = chance.randint(2, 8)
            found = [each._replace(gist=each.gist[:length]) for each in found]
        edits = min(chance.choice((0, 0, 1)), allowed_edits(name_key(name)))
        return [
            Candidate(match._replace(edits=edits), link, [word.lower() for word in words])
            for match, link, words in found
        ]


def _without_own_link(found: Sequence[Candidate], link: GoldLink) -> list[Candidate]:
    """As they would rank if the knowledge base had not counted this very link."""

    def fairly(each: Candidate) -> Candidate:
        if not each.link or each.link.id not in link.ids:
            return each
        return each._replace(match=each.match._replace(rarity=max(each.match.rarity, -link.prior)))

    return sorted(map(fairly, found), key=lambda each: each.match)


def _as_packed(candidate: Candidate) -> Candidate:
    if not (link := candidate.link) or not candidate.gist:
        return candidate
    words = gist(Entry(link.title, link.lang, kind=link.kind), GIST_WORDS)
    return candidate._replace(gist=words or candidate.gist)
