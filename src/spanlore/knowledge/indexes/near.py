"""The search for keys that are one or two typos away, in the name index and its mirror image."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import ducer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from spanlore.knowledge.indexes.names import KEYS, mapped, starting

NEAR = "backwards.fst"
_MAX_COMPARED = 50_000  # Of the keys that share one start or one end.
_ALPHABET = 256  # Code points. Each script but Han lies within one such block.
_CACHED_HEADS = 20_000


def backwards(key: bytes) -> bytes:
    """The key with its characters reversed."""
    return key.decode()[::-1].encode()


def write_near(folder: Path, ordered: Iterable[tuple[bytes]]) -> None:
    """Write the index from rows of distinct `backwards` keys, in order."""
    ducer.Map.build(folder / NEAR, ((key, 0) for (key,) in ordered))


class NearIndex:
    """Finds the keys that are one or two typos from a given one.

    Keys branch widely at their start and hardly at all further in. So typos in the second half are
    looked for in the name index, and those in the first half in an index of the keys spelt
    backwards (Mihov and Schulz 2004).
    """

    def __init__(self, folder: Path) -> None:
        self._forwards, self._backwards = _Keys(folder / KEYS), _Keys(folder / NEAR)

    def keys(self, key: str, edits: int) -> Iterable[str]:
        """The keys exactly `edits` away. Swapping two neighbours is one edit."""
        keys = list(self._within_one(key) if edits == 1 else self._maybe_within_two(key))
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return {other for other, distance, _ in close if distance == edits}

    def _within_one(self, key: str) -> Iterator[str]:
        half = len(key) // 2
        yield from filter(self._forwards.has, self._forwards.edited(key, half))
        others = self._backwards.edited(key[::-1], max(len(key) - half - 1, 0))
        yield from (other[::-1] for other in others if self._backwards.has(other))

    def _maybe_within_two(self, key: str) -> Iterator[str]:
        """Candidates: with two typos, either the end has none, or the start has at most one.

        One letter is left between start and end, so that a swap cannot change both.
        """
        half = len(key) // 2
        start, end = key[:half], key[half + 1 :]
        yield from (other[::-1] for other in self._backwards.starting(end[::-1]))
        # Searching without the start's last letter covers every typo in that letter.
        stem = start[:-1]
        starts = {each for each in self._forwards.edited(start, 0) if not each.startswith(stem)}
        for each in (stem, *starts):
            yield from self._forwards.starting(each)


class _Keys:
    def __init__(self, path: Path) -> None:
        self._map = keys = ducer.Map(mapped(path))
        # The cache does not refer to `self`, so the file closes as soon as the index is dropped.
        self._letters_after = lru_cache(_CACHED_HEADS)(partial(_letters_after, keys))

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
            letters = self._letters_after(head, "" if head else word[:1] or " ")
            if head and not letters:
                return
            for letter in letters:
                yield head + letter + tail
                yield head + letter + tail[1:]


def _letters_after(keys: ducer.Map, head: str, initial: str) -> str:
    """The letters that follow `head` in any key. At the start, only of `initial`'s alphabet."""
    prefix, letters = head.encode(), ""
    low, high = prefix + b"\0", prefix + b"\xff"
    if not head:
        block = ord(initial) // _ALPHABET * _ALPHABET
        low, high = chr(block).encode(), chr(block + _ALPHABET - 1).encode() + b"\xff"
    while found := next(keys.range(ge=low, lt=high), None):
        letters += found[0].decode()[len(head)]
        low = prefix + letters[-1].encode() + b"\xff"
    return letters
