"""Lining predictions up with their gold sentences."""

from collections.abc import Sequence
from itertools import accumulate

from spanlore.errors import SpanloreError
from spanlore.scoring.measures import Mention, Pair
from spanlore.text.document import Document, place_of
from spanlore.text.words import lower


def pair_up(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Pair]:
    """Pair sentences by position. Their texts may differ in spacing and case alone."""
    pairs = [
        _pair(number, *both) for number, both in enumerate(zip(gold, predicted, strict=False), 1)
    ]
    if len(gold) != len(predicted):
        odd = max(gold, predicted, key=len)[len(pairs)]
        raise SpanloreError(
            f"{place_of(odd)}: sentence {len(pairs) + 1} has no counterpart: the gold has "
            f"{len(gold)} sentences and the predictions have {len(predicted)}. "
            "Predict every sentence, in order."
        )
    return pairs


def _pair(number: int, gold: Document, predicted: Document) -> Pair:
    if gold.text == predicted.text:
        places = range(len(gold.text) + 1)
        return Pair(_mentions(gold, places), _mentions(predicted, places))
    if "".join(lower(gold.text).split()) != "".join(lower(predicted.text).split()):
        raise SpanloreError(
            f"{place_of(predicted)}: sentence {number} ({len(predicted.words)} words, "
            f"{predicted.text[:50]!r}) differs from the gold at {place_of(gold)} "
            f"({len(gold.words)} words, {gold.text[:50]!r}). "
            "Predict every word of every sentence, in order."
        )
    return Pair(
        _mentions(gold, letters_before(gold)), _mentions(predicted, letters_before(predicted))
    )


def letters_before(document: Document) -> list[int]:
    """Each offset as it would be if the text had no spaces."""
    return list(accumulate((not character.isspace() for character in document.text), initial=0))


def _mentions(document: Document, places: Sequence[int]) -> frozenset[Mention]:
    if any(not 0 <= entity.start <= entity.end < len(places) for entity in document.entities):
        raise SpanloreError(f"{place_of(document)}: an entity lies outside the text. Correct it.")
    return frozenset(
        (places[entity.start], places[entity.end], entity.label) for entity in document.entities
    )
