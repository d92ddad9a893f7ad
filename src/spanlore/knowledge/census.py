"""Which kinds a knowledge base's catalogues have, with a few titles of each."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from spanlore.knowledge.segment import Segment

if TYPE_CHECKING:
    from spanlore.knowledge.kb import Part

T = TypeVar("T")

MAX_ROWS = 200_000
_MAX_PACKED_ROWS = 10_000  # A pack's row is far slower to read.
_STRETCH = 100  # Rows that are read together.


class Census:
    """The kinds of some sources' entries. Past `MAX_ROWS`, evenly spaced stretches are read.

    Unless it `is_complete`, a rare kind may be missing from `kinds`.
    """

    def __init__(self, parts: Sequence["Part"], sources: Collection[str]) -> None:
        self._parts, self._rows = parts, defaultdict[str, list[tuple[int, int]]](list)
        stretches = list(_stretches(parts, sources))
        limit = MAX_ROWS if all(isinstance(each, Segment) for each in parts) else _MAX_PACKED_ROWS
        read = spread(stretches, limit // _STRETCH)
        self.is_complete = len(read) == len(stretches)
        for at, start, stop in read:
            for number, source, kind in parts[at].store.kinds(start, stop):
                if kind and source in sources and parts[at].has(number):
                    self._rows[kind].append((at, number))

    @property
    def kinds(self) -> Collection[str]:
        return self._rows.keys()

    def titles(self, kinds: Collection[str], limit: int) -> list[str]:
        """The titles of up to `limit` entries of these kinds, spread over the catalogue."""
        rows = sorted(row for kind in kinds for row in self._rows.get(kind, ()))
        return [self._parts[at].store.entry(number).title for at, number in spread(rows, limit)]


def spread(items: Sequence[T], limit: int) -> Sequence[T]:
    """Up to `limit` evenly spaced items, from the first to the last."""
    if len(items) <= limit:
        return items
    return [items[at * (len(items) - 1) // max(limit - 1, 1)] for at in range(limit)]


def _stretches(parts: Sequence["Part"], sources: Collection[str]) -> Iterator[tuple[int, int, int]]:
    """The part, start and stop of each stretch that holds entries of the sources."""
    for at, part in enumerate(parts):
        own = [each for each in part.facts.totals if each.source in sources and each.entries]
        blocks = {
            block
            for each in own
            for block in range(each.first // _STRETCH, math.ceil((each.last + 1) / _STRETCH))
        }
        yield from ((at, block * _STRETCH, (block + 1) * _STRETCH) for block in sorted(blocks))
