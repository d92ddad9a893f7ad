"""Reading a pack. It offers what a folder's segment does, so one `KnowledgeBase` serves both."""

import zlib
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from pathlib import Path

from marisa_trie import BinaryTrie
from pydantic_core import from_json
from rapidfuzz import process
from rapidfuzz.distance import OSA
from rbloom import Bloom

from spanlore.knowledge.entry import ANY_LANGUAGE, Entry, MatchKind
from spanlore.knowledge.indexes.names import posting
from spanlore.knowledge.manifest import Manifest, SegmentFacts
from spanlore.knowledge.pack import layout
from spanlore.knowledge.pack.layout import KIND_BITS, PRIOR_BITS, SPACE_BITS, Header, PackedArray
from spanlore.knowledge.store import default_id
from spanlore.text.words import name_key

_FEW_KEYS = 24  # With so few keys left under a prefix, comparing them all beats trying each edit.
# The filter knows whether it has a name, but not how that was written. This stands for any of them.
_LISTED_NAME = Entry("(a listed name)", is_bare=True)
ANY_SPACING = 0xFF

Sections = dict[str, memoryview]


class Pack:
    """One memory-mapped file. Entry 0 stands for all the names in its Bloom filter."""

    def __init__(self, path: Path) -> None:
        self.header, sections, checksum = layout.open_sections(path)
        self.names = PackNames(self.header, sections)
        self.near = self.names
        self.store = PackEntries(self.header, sections)
        self._ids = _mapped_trie(sections["ids"])
        self._id_entries = PackedArray(sections["id_entries"], self.header.bits["id_entries"])
        self.facts = SegmentFacts(
            name="pack-1",
            end=self.header.entries + 1,
            totals=self.header.totals,
            paragraphs={},
            sizes={path.name: path.stat().st_size},
            edges={},
        )
        self.manifest = Manifest(
            format=layout.FORMAT,
            written_by=self.header.written_by,
            revision=f"{checksum:08x}",
            segments=[self.facts],
        )

    def has(self, number: int) -> bool:
        """Nothing is ever removed from a pack."""
        return True

    def number_of(self, identifier: str) -> int | None:
        """The entry that has this id, or that an entry with this id was merged into."""
        if (at := self._ids.get(identifier.encode(errors="replace"))) is not None:
            return self._id_entries[at]
        title = identifier.split(":", 2)[-1]
        numbers = (number for number, *_ in self.names.records(name_key(title).encode()))
        return next((each for each in numbers if self.store.entry(each).id == identifier), None)


class PackEntries:
    """Entries in compressed blocks, each with a column of titles, kinds, ids and merged ids."""

    def __init__(self, header: Header, sections: Sections) -> None:
        self._blocks, self._words = sections["blocks"], bytes(sections["dictionary"])
        self._starts = PackedArray(sections["block_starts"], header.bits["block_starts"])
        self._totals = [each for each in header.totals if each.first]
        self._firsts = [each.first for each in self._totals]
        self._groups, self._group_firsts = header.groups, [each.first for each in header.groups]

    def entry(self, number: int) -> Entry:
        if not number:
            return _LISTED_NAME
        block, at = divmod(number - 1, layout.BLOCK_ENTRIES)
        data = self._blocks[self._starts[block] : self._starts[block + 1]]
        text = zlib.decompressobj(-zlib.MAX_WBITS, self._words).decompress(data)
        columns = from_json(text, cache_strings=False)
        title, kind, own_id, wikidata, same_as = (column[at] for column in columns)
        totals = self._totals[bisect_right(self._firsts, number) - 1]
        identifier = own_id or default_id(totals.source, totals.lang, title)
        is_bare = self._groups[bisect_right(self._group_firsts, number) - 1].is_bare
        return Entry(
            title,
            totals.lang,
            identifier,
            kind,
            is_bare=is_bare,
            wikidata=wikidata,
            same_as=same_as,
        )

    def entries(self, start: int, stop: int) -> Iterator[tuple[int, str, Entry]]:
        """The number, source and entry of each row in a range of numbers."""
        for totals in self._totals:
            for number in range(max(start, totals.first), min(stop, totals.last + 1)):
                yield number, totals.source, self.entry(number)

    def kinds(self, start: int, stop: int) -> list[tuple[int, str, str | None]]:
        """The number, source and kind of each row in a range."""
        return [(number, source, each.kind) for number, source, each in self.entries(start, stop)]


class PackNames:
    """The keys of entries in a trie, and those of bare names in a Bloom filter."""

    def __init__(self, header: Header, sections: Sections) -> None:
        self._header, self._trie = header, _mapped_trie(sections["keys"])
        self._records = PackedArray(sections["records"], header.bits["records"])
        self._namesakes = PackedArray(sections["namesakes"], header.bits["namesakes"])
        self._group_firsts = [each.first for each in header.groups]
        listed = bytes(sections["filter"])
        self._filter: Container[bytes] = (
            Bloom.load_bytes(listed, layout.filter_hash) if listed else frozenset()
        )

    def __contains__(self, key: bytes) -> bool:
        return key in self._trie or key in self._filter

    def __len__(self) -> int:
        return len(self._trie) + bool(self._filter)

    def first_from(self, prefix: bytes) -> bytes | None:
        """A key of an entry that starts with `prefix`: the prefix itself, if that is one."""
        return prefix if prefix in self._trie else next(self._trie.iterkeys(prefix), None)

    def records(self, key: bytes) -> Iterator[tuple[int, int, int, int]]:
        """The number, kind of match, space mark and prior of each entry that has the key."""
        if (at := self._trie.get(key)) is None:
            return
        target, kind, spaces = _fields(self._records[at])
        if target <= self._header.entries:
            yield target, kind, spaces, 0
            return
        at, is_last = target - self._header.entries - 1, 0
        while not is_last:
            rest, is_last = divmod(self._namesakes[at], 2)
            record, prior = divmod(rest, 1 << PRIOR_BITS)
            yield *_fields(record), prior
            at += 1

    def postings(self, key: bytes) -> Iterator[int]:
        """The key's postings as a folder's index has them, best first."""
        is_found = False
        for number, kind, spaces, prior in self.records(key):
            group, is_found = (
                self._header.groups[bisect_right(self._group_firsts, number) - 1],
                True,
            )
            kind = MatchKind.BARE_NAME if group.is_bare else kind
            yield posting(group.is_described, kind, group.fame, prior, number, group.lang, spaces)
        if not is_found and key in self._filter:
            yield posting(False, MatchKind.BARE_NAME, 0, 0, 0, ANY_LANGUAGE, ANY_SPACING)

    def is_respaced(self, mark: int, spelt: str) -> bool:
        """Whether a posting's name has other breaks between its words than this spelling."""
        return mark not in (ANY_SPACING, layout.space_mark(spelt))

    def keys(self, key: str, edits: int) -> Iterable[str]:
        """The keys of entries exactly `edits` away. Swapping two neighbours is one edit."""
        keys = list(set(self._maybe_within("", key, edits)))
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return {other for other, distance, _ in close if distance == edits}

    def _maybe_within(self, done: str, rest: str, edits: int) -> Iterator[str]:
        """Candidates that start with `done`, and go on like `rest` but for so many edits."""
        for at in range(len(rest) + 1):
            head, tail = done + rest[:at], rest[at:]
            under = list(islice(self._trie.iterkeys(head.encode()), _FEW_KEYS + 1))
            if len(under) <= _FEW_KEYS:
                yield from (each.decode() for each in under)
                return
            block = ord(tail[:1] or head[-1:] or " ") // layout.ALPHABET_BLOCK
            changed = [(head, tail[1:]), (head + tail[1:2] + tail[:1], tail[2:])]
            for letter in self._header.alphabets.get(block, ""):
                changed += (head + letter, tail), (head + letter, tail[1:])
            if edits == 1:
                yield from (a + b for a, b in changed if (a + b).encode() in self._trie)
            else:
                for start, end in changed:
                    yield from self._maybe_within(start, end, edits - 1)


def _fields(record: int) -> tuple[int, int, int]:
    rest, spaces = divmod(record, 1 << SPACE_BITS)
    return *divmod(rest, 1 << KIND_BITS), spaces


def _mapped_trie(data: memoryview) -> BinaryTrie:
    """The trie reads the bytes in place, so a caller keeps another section of the same map."""
    return BinaryTrie().map(data)
