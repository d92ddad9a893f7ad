"""A knowledge base opened for reading, with its sources sorted into encyclopaedic and catalogue."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from rapidfuzz import process
from rapidfuzz.distance import OSA

from spanlore.errors import SpanloreError
from spanlore.knowledge import bm25
from spanlore.knowledge.census import Census
from spanlore.knowledge.entry import ANY_LANGUAGE, Entry
from spanlore.knowledge.indexes.names import postings_of
from spanlore.knowledge.manifest import BUILTIN, COUNTS, MANIFEST, load_manifest
from spanlore.knowledge.names import NameFinder, NameMatch, SegmentView
from spanlore.knowledge.segment import Segment, open_segments
from spanlore.knowledge.store import Translations
from spanlore.text.words import name_key, search_terms

if TYPE_CHECKING:
    from spanlore.knowledge.pack.reader import Pack

INCLUDED = Path(__file__).parents[1] / "included" / "knowledge.pack"

_CACHED_ENTRIES = 20_000
_CACHED_WORDS = 50_000
_READ_ROWS = 10_000
_MIN_ENCYCLOPAEDIA_NAMES = 100_000  # In all its sources together.
_MIN_SOURCE_NAMES = 1000  # In each of its sources.
_SAMPLED_ROWS, _SAMPLED_WORDS = 32, 12
_KNOWN_WORDS, _KNOWN_TITLES = 0.4, 0.25
_MAX_LISTED_ROWS = 20_000

Part = Union[Segment, "Pack"]


class KnowledgeBase:
    """A snapshot of a folder or a pack, which later writes do not change. Threads may share it."""

    def __init__(self, path: Path, stamp: object) -> None:
        self.path, self._stamp = path, stamp
        self.pack = _open_pack(path) if path.is_file() else None
        self.manifest = self.pack.manifest if self.pack else load_manifest(path)
        # A pack has no paragraphs to search.
        self._searched = [] if self.pack else open_segments(path, self.manifest)
        segments: Sequence[Part] = [self.pack] if self.pack else self._searched
        self._segments = segments
        self.names = _finder(segments, self._totals("source"))
        self._idf = lru_cache(_CACHED_WORDS)(partial(bm25.idf_of, self._searched))
        self.translations = Translations(path, self.manifest)
        self._entry: Callable[[int, int], Entry] = lru_cache(_CACHED_ENTRIES)(
            lambda ago, number: segments[-1 - ago].store.entry(number)
        )

    @classmethod
    def open(cls, path: Path) -> "KnowledgeBase":
        """Open a folder or a pack. `builtin` is the included pack, unless a path has that name."""
        path = INCLUDED if str(path) == BUILTIN and not path.exists() else path
        while True:
            stamp = _stamp(path)
            try:
                return cls(path, stamp)
            except SpanloreError:
                if _stamp(path) == stamp:  # Otherwise a writer took the files away meanwhile.
                    raise

    def latest(self) -> "KnowledgeBase":
        """A new snapshot if the folder has changed, or else this one. It costs one `stat`."""
        return self if _stamp(self.path) in (self._stamp, None) else KnowledgeBase.open(self.path)

    @cached_property
    def encyclopaedic_sources(self) -> set[str]:
        """The sources that are general knowledge. All others are catalogues, whatever their size.

        A source counts if it has Wikipedia's links or knows ordinary words as names. So does one
        in a stated language if those know many of its titles, as Wikipedia knows a gazetteer's.
        """
        if self.pack:
            return set(self.pack.header.encyclopaedic) & self._totals("source").keys()
        names = {source: each["names"] for source, each in self._totals("source").items()}
        if sum(names.values()) < _MIN_ENCYCLOPAEDIA_NAMES:
            return set()
        broad: set[str] = set()
        for source in sorted(names, key=lambda source: -names[source]):
            sample = _sample(self._segments, source) if names[source] >= _MIN_SOURCE_NAMES else []
            titles = [entry.title for entry in sample if entry.lang != ANY_LANGUAGE]
            is_known = _known_share(_finder(self._segments, broad), titles) >= _KNOWN_TITLES
            if is_known or (sample and _is_broad(self._segments, source, sample)):
                broad.add(source)
        return broad if sum(names[each] for each in broad) >= _MIN_ENCYCLOPAEDIA_NAMES else set()

    @cached_property
    def encyclopaedia(self) -> NameFinder | None:
        """The names of the encyclopaedic sources, if there are any."""
        return self._names_of(self.encyclopaedic_sources)

    @cached_property
    def catalogue(self) -> NameFinder | None:
        """The names of all other sources, if there are any."""
        return self._names_of(self._totals("source").keys() - self.encyclopaedic_sources)

    @cached_property
    def census(self) -> Census:
        """The kinds of the catalogue's entries."""
        return Census(self._segments, self._totals("source").keys() - self.encyclopaedic_sources)

    def _names_of(self, sources: set[str]) -> NameFinder | None:
        if sources == self._totals("source").keys():
            return self.names if sources else None
        return _finder(self._segments, sources) if sources else None

    def entry(self, found: NameMatch | bm25.Hit) -> Entry:
        return self._entry(found.segments_ago, found.number)

    def by_id(self, identifier: str) -> Entry | None:
        for segment in self._segments:
            if (number := segment.number_of(identifier)) is not None:
                return segment.store.entry(number)
        return None

    def rows(self) -> Iterator[tuple[str, Entry]]:
        """Every entry and bare name, after the name of its source."""
        for segment in self._segments:
            for start in range(1, segment.facts.end, _READ_ROWS):
                rows = segment.store.entries(start, start + _READ_ROWS)
                yield from ((source, entry) for n, source, entry in rows if segment.has(n))

    @property
    def row_count(self) -> int:
        return sum(facts.rows for facts in self.manifest.segments)

    def search(self, text: str, lang: str | None = None, limit: int = 15) -> list[bm25.Hit]:
        return bm25.search(self._searched, text, lang, limit)

    def rarity(self, name: str) -> float:
        """The sum of its words' idf in all paragraphs, which is high for a long or rare name."""
        return sum(map(self._idf, search_terms(name)))

    @cached_property
    def articles_by_language(self) -> Counter[str]:
        """How many described entries each language has."""
        return Counter({lang: each["described"] for lang, each in self._totals("lang").items()})

    def info(self) -> dict[str, Any]:
        sources = self._totals("source")
        return {name: sum(each[name] for each in sources.values()) for name in COUNTS} | {
            "languages": self._totals("lang"),
            "sources": sources,
            "translated_labels": len(self.translations),
            "bytes": sum(sum(facts.sizes.values()) for facts in self.manifest.segments),
            "segments": len(self._segments),
            "format": self.manifest.format,
            "revision": self.manifest.revision,
            **({"credits": self.pack.header.credits} if self.pack else {}),
        }

    def _totals(self, key: str) -> dict[str, dict[str, int]]:
        groups: dict[str, dict[str, int]] = {}
        for totals in (each for facts in self.manifest.segments for each in facts.totals):
            if totals.entries or totals.bare_names:
                sums = groups.setdefault(getattr(totals, key), dict.fromkeys(COUNTS, 0))
                for name in COUNTS:
                    sums[name] += getattr(totals, name)
        return dict(sorted(groups.items()))


def _finder(segments: Sequence[Part], sources: Container[str]) -> NameFinder:
    """A finder of the names of these sources alone."""
    views = []
    for ago, segment in enumerate(reversed(segments)):
        live = [each for each in segment.facts.totals if each.entries or each.bare_names]
        own = [range(each.first, each.last + 1) for each in live if each.source in sources]
        others = [range(each.first, each.last + 1) for each in live if each.source not in sources]
        has, near = segment.has, segment.near.keys
        if own and others:
            has = partial(_is_of, segment, sources, own, others)
            # A pack's entries do not have their aliases, so only its index knows those.
            if isinstance(segment, Segment) and sum(map(len, own)) <= _MAX_LISTED_ROWS:
                near = _KeyList(segment, own).near
        views += [SegmentView(ago, segment.names, near, has)] if own else []
    return NameFinder(views)


def _is_of(
    segment: Part,
    sources: Container[str],
    own: Sequence[range],
    others: Sequence[range],
    number: int,
) -> bool:
    """Whether a row belongs to the sources. The store is asked only where their ranges overlap."""
    if not segment.has(number) or not any(number in rows for rows in own):
        return False
    if not any(number in rows for rows in others):
        return True
    return any(source in sources for _, source, _ in segment.store.entries(number, number + 1))


class _KeyList:
    """The keys of a few rows of a large segment. Scanning them beats searching its whole index."""

    def __init__(self, segment: Part, ranges: Sequence[range]) -> None:
        self._store, self._ranges = segment.store, ranges

    @cached_property
    def _keys(self) -> list[str]:
        rows = (row for each in self._ranges for row in self._store.entries(each.start, each.stop))
        return list({key for number, _, entry in rows for key in postings_of(number, entry).by_key})

    def near(self, key: str, edits: int) -> list[str]:
        close = process.extract(
            key, self._keys, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        return [other for other, distance, _ in close if distance == edits]


def _sample(segments: Sequence[Part], source: str) -> list[Entry]:
    """Entries from evenly spaced rows of a source."""
    parts = [(each, t) for each in segments for t in each.facts.totals if t.source == source]
    step = max(sum(t.last - t.first for _, t in parts) // _SAMPLED_ROWS, 1)
    return [
        entry
        for segment, totals in parts
        for number in range(totals.first + step // 2, totals.last + 1, step)
        for _, owner, entry in segment.store.entries(number, number + 1)
        if owner == source
    ]


def _is_broad(segments: Sequence[Part], source: str, sample: Sequence[Entry]) -> bool:
    """Whether most entries have links, or the words that describe them are names in the source."""
    if 2 * sum(bool(entry.links) for entry in sample) > len(sample):
        return True
    words = [
        word
        for entry in sample
        for word in search_terms(f"{entry.kind} {entry.text}".strip() or entry.title)[
            :_SAMPLED_WORDS
        ]
        if word.isalpha() and name_key(word) != name_key(entry.title)
    ]
    # A catalogue repeats a few words, such as its kinds, so each counts once.
    distinct = list(dict.fromkeys(words))
    is_varied = len(distinct) >= len(sample) // 2
    return is_varied and _known_share(_finder(segments, {source}), distinct) >= _KNOWN_WORDS


def _known_share(finder: NameFinder, names: Sequence[str]) -> float:
    return sum(bool(finder.look_up(name)) for name in names) / max(len(names), 1)


def _open_pack(path: Path) -> "Pack":
    from spanlore.knowledge.pack.reader import Pack  # Its libraries load only where they serve.

    return Pack(path)


def _stamp(path: Path) -> object:
    try:
        state = (path if path.is_file() else path / MANIFEST).stat()
    except OSError:
        return None
    return state.st_ino, state.st_mtime_ns, state.st_size
