"""The name index: a finite-state map from each key to its run of postings.

A posting is one integer. Its fields are ordered so that a plain sort puts the best entry first.
"""

import mmap
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from zlib import crc32

import ducer

from spanlore.knowledge.entry import Entry, How
from spanlore.text.keys import spelling

KEYS, POSTINGS = "names.fst", "postings.bin"

# The lowest bit of each field. Bit 0 marks the last posting of a key.
UNDESCRIBED, HOW, OBSCURITY, NUMBER, LANGUAGE, SPELLING = 62, 59, 53, 21, 9, 1
_HOWS = tuple(How)
FAMOUS = 63
_BUFFERED = 100_000


def postings_of(number: int, entry: Entry) -> dict[str, int]:
    """A posting for each of the entry's keys. More names make an entry better known."""
    fame = min(len(entry.aliases) + len(entry.titles), FAMOUS)
    common = (
        (not entry.is_described) << UNDESCRIBED
        | (FAMOUS - fame) << OBSCURITY
        | number << NUMBER
        | language_mark(entry.lang) << LANGUAGE
    )
    postings: dict[str, int] = {}
    for name, how in entry.names():
        spelt = spelling(name)
        if (key := spelt.replace(" ", "")) and key not in postings:
            postings[key] = common | how << HOW | spelling_mark(spelt) << SPELLING
    return postings


@lru_cache(1000)
def language_mark(lang: str) -> int:
    return crc32(lang.encode()) & 0xFFF


def spelling_mark(spelt: str) -> int:
    """Enough of a checksum to tell `a new` from `anew`."""
    return crc32(spelt.encode()) & 0xFF


def unpack(posting: int) -> tuple[bool, How, int, int, int, int]:
    """Is described, how, obscurity, number, language mark and spelling mark."""
    return (
        not posting >> UNDESCRIBED,
        _HOWS[posting >> HOW & 7],
        posting >> OBSCURITY & FAMOUS,
        posting >> NUMBER & 0xFFFFFFFF,
        posting >> LANGUAGE & 0xFFF,
        posting >> SPELLING & 0xFF,
    )


def write_names(folder: Path, ordered: Iterable[tuple[bytes, int]]) -> None:
    """Write the index from keys with their postings, in the order of both."""

    def starts() -> Iterator[tuple[bytes, int]]:
        written, buffer = 0, array("Q", [0])  # An empty file cannot be mapped.
        for key, pairs in groupby(ordered, itemgetter(0)):
            yield key, written + len(buffer)
            buffer.extend(posting for _, posting in pairs)
            buffer[-1] |= 1
            if len(buffer) >= _BUFFERED:
                written += file.write(buffer) // buffer.itemsize
                buffer = array("Q")
        file.write(buffer)

    with (folder / POSTINGS).open("wb") as file:
        ducer.Map.build(folder / KEYS, starts())


class NameIndex:
    def __init__(self, folder: Path) -> None:
        self._keys = ducer.Map(mapped(folder / KEYS))
        self._postings = memoryview(mapped(folder / POSTINGS)).cast("Q")

    def first_from(self, prefix: bytes) -> bytes | None:
        """The first key that starts with `prefix`: the prefix itself, if that is a key."""
        if prefix in self._keys:
            return prefix
        found = next(starting(self._keys, prefix), None)
        return found[0] if found else None

    def postings(self, key: bytes) -> Iterator[int]:
        at = self._keys.get(key)
        while at:
            yield (posting := self._postings[at])
            at = 0 if posting & 1 else at + 1

    def __contains__(self, key: bytes) -> bool:
        return key in self._keys

    def __len__(self) -> int:
        return len(self._keys)


def starting(keys: ducer.Map, prefix: bytes) -> Iterator[tuple[bytes, int]]:
    """A range goes straight to the prefix, where `starts_with` tries every branch on the way."""
    found: Iterator[tuple[bytes, int]] = keys.range(ge=prefix, lt=prefix + b"\xff")
    return found


def mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
