"""From tagged texts to training data: sure entities, unknown stretches, and words that are none.

A word that nothing matched is unknown. It counts as no entity only if the texts show that: it is
common in them, and hardly ever part of an entity.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.document import Document, Entity, entities_of, offsets_of
from spanlore.training.partial_labels import UNKNOWN, lies_in, touches
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.matching import find_matches
from spanlore.typeset.precedence import merged, resolve
from spanlore.typeset.rules import Rules

# These were chosen on MIT's training sets, with their labels hidden from all but the scoring.
JUNK = 0.1  # A catalogue's match that scores less is an ordinary word here.
_SURE = {"entry": 0.6, "model": 0.7}
_CONFIDENT = 0.8  # Of the model of the first round.
_COMMON, _TEXTS_A_USE = 4, 500  # A common word occurs so often, and once in so many texts.
_SELDOM = 0.15  # The mean score of the entities around a word that is seldom in one.


def is_ruled(entity: Entity) -> bool:
    return entity.source in ("rule", "pattern")


def is_junk(entity: Entity) -> bool:
    return entity.source == "entry" and score_of(entity) < JUNK


def score_of(entity: Entity) -> float:
    return 1.0 if entity.score is None else entity.score


def is_sure(entity: Entity) -> bool:
    return score_of(entity) >= _SURE.get(entity.source or "model", 0)


def with_ruled_out(tagged: Document, types: TypeSet, kbs: Sequence[KnowledgeBase]) -> Document:
    """With each match that tagging left out altogether, as junk, so that the report can name it."""
    spans = resolve(find_matches(tagged.words, kbs, types, tagged.lang))
    matches = entities_of(tagged.text, offsets_of(tagged), spans)
    junk = [replace(each, score=0.0) for each in matches if each.text.lower() not in types.never]
    return replace(tagged, entities=merged(tagged.entities, junk))


def revised(first: Document, answer: Document) -> Document:
    """The first tagging, overruled by the taught model where it is confident. Rules stay."""
    confident = [each for each in answer.entities if score_of(each) >= _CONFIDENT]
    ruled, sure = (list(filter(test, first.entities)) for test in (is_ruled, is_sure))
    doubtful = [replace(each, score=min(score_of(each), 0.5)) for each in answer.entities]
    return replace(first, entities=merged(ruled, confident, sure, doubtful))


def partly_labelled(tagged: Sequence[Document], types: TypeSet) -> list[Document]:
    """The documents with their sure entities, and with `UNKNOWN` on each doubtful stretch."""
    plain, rules = _plain_words(tagged), Rules(types)
    return [replace(each, entities=_labels(each, plain, rules)) for each in tagged]


def _plain_words(tagged: Sequence[Document]) -> set[str]:
    uses, inside = Counter[str](), dict[str, float]()
    for document in tagged:
        for word in _words(document):
            key = word.text.lower()
            uses[key] += 1
            around = (score_of(each) for each in document.entities if touches(word, [each]))
            inside[key] = inside.get(key, 0) + max(around, default=0)
    common = max(_COMMON, len(tagged) / _TEXTS_A_USE)
    return {key for key, count in uses.items() if count >= common and inside[key] < _SELDOM * count}


def _labels(document: Document, plain: set[str], rules: Rules) -> list[Entity]:
    text, words = document.text, _words(document)
    barred = entities_of(text, offsets_of(document), rules.find_names(document.words)[1])
    found = [each for each in document.entities if not is_junk(each) and not lies_in(each, barred)]
    sure = list(filter(is_sure, found))

    def is_unknown(word: Entity) -> bool:
        if touches(word, sure):
            return False
        return touches(word, found) or not (word.text.lower() in plain or touches(word, barred))

    return sorted([*sure, *_stretches(text, words, list(map(is_unknown, words)))], key=_start)


def _stretches(text: str, words: Sequence[Entity], chosen: Sequence[bool]) -> Iterator[Entity]:
    for is_chosen, run in groupby(zip(words, chosen, strict=True), lambda each: each[1]):
        if is_chosen:
            own = [word for word, _ in run]
            yield Entity(own[0].start, own[-1].end, text[own[0].start : own[-1].end], UNKNOWN)


def _words(document: Document) -> list[Entity]:
    return [Entity(a, b, document.text[a:b], UNKNOWN) for a, b in offsets_of(document)]


def _start(entity: Entity) -> int:
    return entity.start
