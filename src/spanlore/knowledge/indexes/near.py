"""The keys that are one or two typos from a given one.

Keys branch widely at their start and hardly at all further in. So typos in the second half are
looked for in the name index, and those in the first half in an index of the keys spelt backwards
(Mihov and Schulz 2004).
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import ducer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from spanlore.knowledge.indexes.names import KEYS, mapped, starting

NEAR = "backwards.fst"
MAX_KEY = 100
_MAX_COMPARED = 50_000  # Of the keys that share one start or one end.
_ALPHABET = 256  # Code points. Each script but Han lies within one such block.


def backwards(key: bytes) -> bytes:
    return key.decode()[::-1].encode()


def write_near(folder: Path, ordered: Iterable[tuple[bytes]]) -> None:
    """Write the index from rows of distinct `backwards` keys, in order."""
    ducer.Map.build(folder / NEAR, ((key, 0) for (key,) in ordered))


class NearIndex:
    def __init__(self, folder: Path) -> None:
        self._forwards, self._backwards = _Keys(folder / KEYS), _Keys(folder / NEAR)

    def keys(self, key: str, edits: int) -> Iterable[str]:
        """The keys just so many edits away. Swapping two neighbours is one edit."""
        keys = list(self._within_one(key) if edits == 1 else self._maybe_within_two(key))
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return {other for other, distance, _ in close if distance == edits}

    def _within_one(self, key: str) -> Iterator[str]:
        half = len(key) // 2
        yield from filter(self._forwards.has, self._forwards.edited(key, half))
        others = self._backwards.edited(key[::-1], max(len(key) - half - 1, 0))
        yield from (other[::-1] for other in others if self._backwards.has(other))

    def _maybe_within_two(self, key: str) -> Iterator[str]:
        """Either the end has no typo, or the start has at most one. A letter between the two
        keeps one swap from touching both."""
        half = len(key) // 2
        start, end = key[:half], key[half + 1 :]
        yield from (other[::-1] for other in self._backwards.starting(end[::-1]))
        # Without its last letter, the start stands for every typo in that letter.
        stem = start[:-1]
        starts = {each for each in self._forwards.edited(start, 0) if not each.startswith(stem)}
        for each in (stem, *starts):
            yield from self._forwards.starting(each)


class _Keys:
    def __init__(self, path: Path) -> None:
        self._map = ducer.Map(mapped(path))

    def has(self, key: str) -> bool:
        return key.encode() in self._map

    def starting(self, prefix: str) -> list[str]:
        found = islice(starting(self._map, prefix.encode()), _MAX_COMPARED)
        return [key.decode() for key, _ in found]

    def edited(self, word: str, first: int) -> Iterator[str]:
        """The word with one edit at `first` or later, by the letters that keys have there."""
        for at in range(first, len(word) + 1):
            head, tail = word[:at], word[at:]
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            letters = list(self._letters_after(head, word[:1] or " "))
            if head and not letters:
                return
            for letter in letters:
                yield head + letter + tail
                yield head + letter + tail[1:]

    def _letters_after(self, head: str, initial: str) -> Iterator[str]:
        """Keys start with thousands of letters, so there only the initial's alphabet is tried."""
        prefix = head.encode()
        low, high = prefix + b"\0", prefix + b"\xff"
        if not head:
            block = ord(initial) // _ALPHABET * _ALPHABET
            low, high = chr(block).encode(), chr(block + _ALPHABET - 1).encode() + b"\xff"
        while found := next(self._map.range(ge=low, lt=high), None):
            yield (letter := found[0].decode()[len(head)])
            low = prefix + letter.encode() + b"\xff"
