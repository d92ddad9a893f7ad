"""Who decides where several claim the same words.

The order is `never`, then names and patterns, then exact types, then catalogue entries, then the
model. An entity that overlaps one of a higher rank is left out.
"""

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from spanlore.text.document import Entity, Span
from spanlore.typeset.matching import HOWS, Match

# These rank matches for a threshold. They are not calibrated.
_SCORES = {"exact": 1.0, "respaced": 0.9, "plural": 0.9, "typo": 0.9}
_COST_OF_AN_EDIT = 0.15


def resolve(matches: Iterable[Match]) -> list[Span]:
    """Matches that do not overlap, for a model that cannot judge them by the sentence.

    Those without a typo come first, and among them the longest, the surest, and the first. A match
    with a typo replaces shorter ones only if it holds them whole, as "coffee tabel" holds "coffee".
    """
    owners: dict[int, Match] = {}
    for match in sorted(matches, key=lambda m: (m.edits, m.first - m.last, HOWS.index(m.how))):
        own = range(match.first, match.last + 1)
        rivals = [owners[at] for at in own if at in owners]
        if all(_holds(match, rival) for rival in rivals):
            owners.update(dict.fromkeys(own, match))
    return [as_span(match) for at, match in sorted(owners.items()) if at == match.first]


def beside_model(
    matches: Iterable[Match], guesses: Sequence[Span], known: Container[str]
) -> list[Match]:
    """The matches that a model's `guesses` leave, with those that it agrees with first.

    A model that has learnt a type, which `known` says, can tell a name from part of a longer one.
    """
    longer = Stretches((each.first, each.last + 1) for each in guesses)
    edges, agreed = {each[:2] for each in guesses}, {each[:3] for each in guesses}

    def is_part(match: Match) -> bool:
        return match[:2] not in edges and longer.hold(match.first, match.last + 1)

    left = (each for each in matches if not (each.label in known and is_part(each)))
    return sorted(left, key=lambda each: (each.first, each.last, each.label) not in agreed)


def as_span(match: Match) -> Span:
    """A match with a score that says how closely it is spelt."""
    score = _SCORES[match.how] - _COST_OF_AN_EDIT * match.edits
    return Span(match.first, match.last, match.label, score, match.entry, source="entry")


def _holds(outer: Match, inner: Match) -> bool:
    return outer.first <= inner.first and inner.last <= outer.last and outer[:2] != inner[:2]


class Stretches:
    """Stretches of a text, each from a start to an exclusive end. They may overlap."""

    def __init__(self, stretches: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(stretches)
        self._starts = [start for start, _ in ordered]
        self._reaches = list(accumulate((end for _, end in ordered), max))

    def hold(self, start: int, end: int) -> bool:
        """Whether one of them has all of this stretch."""
        before = bisect_right(self._starts, start)
        return before > 0 and self._reaches[before - 1] >= end

    def touch(self, start: int, end: int) -> bool:
        """Whether one of them has any of this stretch."""
        before = bisect_right(self._starts, end - 1)
        return before > 0 and self._reaches[before - 1] > start


def stretches_of(entities: Iterable[Entity]) -> Stretches:
    return Stretches((each.start, each.end) for each in entities)


def longest_first(entities: Iterable[Entity]) -> list[Entity]:
    """Entities that do not overlap. The longest wins, and of equal ones the first given."""
    kept, taken = [], set[int]()
    for entity in sorted(entities, key=lambda each: each.start - each.end):
        if taken.isdisjoint(own := range(entity.start, entity.end)):
            kept.append(entity)
            taken.update(own)
    return kept


def merged(*ranks: Sequence[Entity]) -> tuple[Entity, ...]:
    """The entities of all ranks in the order of the text. None of one rank may overlap each other.

    One without an entry takes that of a lower one with the same edges and type.
    """
    entries = {(e.start, e.end, e.label): e.entry for own in ranks[::-1] for e in own if e.entry}
    kept: list[Entity] = []
    for rank in ranks:
        taken = stretches_of(kept)
        kept += [each for each in rank if not taken.touch(each.start, each.end)]

    def linked(entity: Entity) -> Entity:
        entry = entity.entry or entries.get((entity.start, entity.end, entity.label))
        return entity if entry is entity.entry else replace(entity, entry=entry)

    return tuple(sorted(map(linked, kept), key=lambda entity: entity.start))
