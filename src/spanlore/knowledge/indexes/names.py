"""The name index: a finite-state map of exact keys.

A key maps to a run of postings. A posting is one integer, whose fields are ordered so that a plain
sort puts the best entry first.
"""

import math
import mmap
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import ducer

from spanlore.knowledge.entry import Entry, MatchKind
from spanlore.text.words import name_key, other_conjunctions, spelling, without_marks

KEYS, POSTINGS = "names.fst", "postings.bin"

# The lowest bit of each field. Bit 0 marks the last posting of a key.
UNDESCRIBED, HOW, OBSCURITY, PRIOR, NUMBER, LANGUAGE, SPELLING = 62, 59, 53, 49, 21, 9, 1
MAX_PRIOR, MAX_NUMBER = 15, 2**28 - 1
# The share of an entry's popularity that a name gets, by how it matches.
_NAME_SHARES = (0.25, 0.25, 0.05, 0.02, 0.0)
_HOWS = tuple(MatchKind)
FAMOUS = 63
_BUFFERED = 100_000
MAX_KEY = 100


class Postings(NamedTuple):
    """An entry's posting for each key. `names` counts its own names, without their variants."""

    by_key: dict[str, int]
    names: int


class Key(NamedTuple):
    """One name of an entry: its key, its spelling, how it matches, and its `prior_level`."""

    key: str
    spelt: str
    kind: MatchKind
    prior: int


def keys_of(entry: Entry) -> tuple[list[Key], int]:
    """The keys of an entry's names and then of their variants, and how many are no variants."""
    keys: dict[str, Key] = {}
    popularity, anchors = entry.popularity, dict[str, int]()
    for name, count in entry.anchors.items():
        key = name_key(name)
        anchors[key] = anchors.get(key, 0) + count

    def add(spelt: str, kind: MatchKind) -> None:
        if (key := spelt.replace(" ", "")) and key not in keys:
            links = anchors.get(key, 0) + _NAME_SHARES[kind] * popularity
            keys[key] = Key(key, spelt, kind, prior_level(links) if links else 0)

    names = [(name, spelling(name), kind) for name, kind in entry.names()]
    for _, spelt, kind in names:
        add(spelt, kind)
    own = len(keys)
    for name, spelt, kind in names:
        if (unmarked := without_marks(name)) != name:
            add(spelt := spelling(unmarked), kind)
        # As an alias, `Salt & Pine` ranks below an entry that is really called `Salt and Pine`.
        for other in other_conjunctions(spelt, entry.lang):
            add(other, max(kind, MatchKind.ALIAS))
    return list(keys.values()), own


def links_by(entry: Entry, name: str) -> float:
    """About how often a title or alias leads to the entry, as `keys_of` counts it."""
    key = name_key(name)
    kind = next((kind for own, kind in entry.names() if name_key(own) == key), MatchKind.ALIAS)
    anchors = sum(count for own, count in entry.anchors.items() if name_key(own) == key)
    return anchors + _NAME_SHARES[kind] * entry.popularity


def fame_of(entry: Entry) -> int:
    """The number of its other names, up to a limit. More of them make an entry rank higher."""
    return min(len(entry.aliases) + len(entry.titles), FAMOUS)


def postings_of(number: int, entry: Entry) -> Postings:
    """The postings of an entry's names and their variants."""
    (keys, own), is_described, fame = keys_of(entry), entry.is_described, fame_of(entry)
    postings = {
        key: posting(is_described, kind, fame, prior, number, entry.lang, spelling_mark(spelt))
        for key, spelt, kind, prior in keys
    }
    return Postings(postings, own)


def posting(
    is_described: bool, kind: int, fame: int, prior: int, number: int, lang: str, spacing: int
) -> int:
    """The fields as one integer. `unpack` gives them back."""
    return (
        (not is_described) << UNDESCRIBED
        | kind << HOW
        | (FAMOUS - fame) << OBSCURITY
        | prior << PRIOR
        | number << NUMBER
        | language_mark(lang) << LANGUAGE
        | spacing << SPELLING
    )


def prior_level(links: float) -> int:
    """How often a name leads to an entry, on a scale from 0 where each step doubles it."""
    return min(int(math.log2(1 + links)), MAX_PRIOR)


@lru_cache(1000)
def language_mark(lang: str) -> int:
    """A short checksum that stands for the language in a posting."""
    return crc32(lang.encode()) & 0xFFF


def spelling_mark(spelt: str) -> int:
    """Enough of a checksum to tell `a new` from `anew`."""
    return crc32(spelt.encode()) & 0xFF


def unpack(posting: int) -> tuple[bool, MatchKind, int, int, int, int, int]:
    """Its fields: is described, kind of match, obscurity, prior, number, language, spelling."""
    return (
        not posting >> UNDESCRIBED,
        _HOWS[posting >> HOW & 7],
        posting >> OBSCURITY & FAMOUS,
        posting >> PRIOR & MAX_PRIOR,
        posting >> NUMBER & MAX_NUMBER,
        posting >> LANGUAGE & 0xFFF,
        posting >> SPELLING & 0xFF,
    )


def write_names(folder: Path, ordered: Iterable[tuple[bytes, int]]) -> None:
    """Write the index from pairs of a key and a posting, which must be sorted."""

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
    """Finds the postings of an exact key."""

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
        """The key's postings, best first."""
        at = self._keys.get(key)
        while at:
            yield (posting := self._postings[at])
            at = 0 if posting & 1 else at + 1

    def is_respaced(self, mark: int, spelt: str) -> bool:
        """Whether a posting's name has other breaks between its words than this spelling."""
        return mark != spelling_mark(spelt)

    def __contains__(self, key: bytes) -> bool:
        return key in self._keys

    def __len__(self) -> int:
        return len(self._keys)


def starting(keys: ducer.Map, prefix: bytes) -> Iterator[tuple[bytes, int]]:
    """The keys with this prefix. A range is used because ducer's `starts_with` is much slower."""
    found: Iterator[tuple[bytes, int]] = keys.range(ge=prefix, lt=prefix + b"\xff")
    return found


def mapped(path: Path) -> mmap.mmap:
    """The file, memory-mapped for reading."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
