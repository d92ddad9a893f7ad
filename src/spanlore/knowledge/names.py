"""Finding known names in a sentence, and names near a misspelt one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple, Protocol

from spanlore.knowledge.entry import ANY_LANGUAGE, MatchKind
from spanlore.knowledge.indexes.names import (
    FAMOUS,
    MAX_KEY,
    MAX_NUMBER,
    NUMBER,
    language_mark,
    unpack,
)
from spanlore.text.inflection import title_forms
from spanlore.text.words import name_key, spelling, without_marks

LIMIT = 8
ALL_KINDS = frozenset(MatchKind)
# A name's entries are stored best first, apart from language, so only the first are ranked.
_MAX_RANKED = 200
_CACHED_NAMES = 50_000


class NameMatch(NamedTuple):
    """An entry that a name may stand for. Its fields are in the order in which they rank it.

    `is_respaced` says that the name has other breaks between its words, as `a new` and `anew` do.
    `rarity` is lower the more often the name leads to this entry, and 0 where that is unknown.
    """

    edits: int
    is_undescribed: bool
    is_respaced: bool
    is_foreign: bool
    rarity: int
    kind: MatchKind
    segments_ago: int
    obscurity: int
    number: int

    @property
    def quality(self) -> tuple[int, bool, bool, bool, MatchKind]:
        """How well the name matched, lowest best. It compares matches from different indexes."""
        return self.edits, self.is_undescribed, self.is_respaced, self.is_foreign, self.kind

    @property
    def fame(self) -> int:
        """The number of its entry's other names, up to a limit."""
        return FAMOUS - self.obscurity


class Mention(NamedTuple):
    """The words `first` to `last` inclusive are a known name. Its entries come best first."""

    first: int
    last: int
    matches: Sequence[NameMatch]


def allowed_edits(key: str) -> int:
    """A short name is one edit from too many others."""
    return 0 if not 5 <= len(key) <= MAX_KEY else 1 if len(key) < 10 else 2


def _digits(key: str) -> list[str]:
    return list(filter(str.isdecimal, key))


class Index(Protocol):
    """The exact keys of a segment or a pack. `NameIndex` explains the methods."""

    def first_from(self, prefix: bytes) -> bytes | None: ...
    def postings(self, key: bytes) -> Iterator[int]: ...
    def is_respaced(self, mark: int, spelt: str) -> bool: ...
    def __contains__(self, key: bytes) -> bool: ...
    def __len__(self) -> int: ...


class SegmentView(NamedTuple):
    """The part of a segment that is searched: the entries whose number it `has`.

    `near` gives the keys that are a number of edits from a key. `ago` is 0 for the newest segment.
    """

    ago: int
    names: Index
    near: Callable[[str, int], Iterable[str]]
    has: Callable[[int], bool]


class NameFinder:
    """Every method prefers entries in `lang`, and gives at most `limit` for a name."""

    def __init__(self, views: Sequence[SegmentView]) -> None:
        self._views = views = [view for view in views if len(view.names)]
        # The caches do not refer to `self`, so files close as soon as the finder is dropped.
        self._ranked = lru_cache(_CACHED_NAMES)(partial(_rank, views))
        self.knows = lru_cache(_CACHED_NAMES)(partial(_knows, views))

    def find(
        self,
        words: Sequence[str],
        lang: str | None = None,
        limit: int = LIMIT,
        kinds: frozenset[MatchKind] = ALL_KINDS,
    ) -> list[Mention]:
        """Every known name that starts and ends on the edge of a word, overlapping ones too.

        Signs such as ® are first read as part of a name, since older indexes keep them in keys.
        """
        mentions = self._find(words, lang, limit, kinds)
        if (unmarked := [without_marks(word) for word in words]) == list(words):
            return mentions
        by_edges = {m[:2]: m for m in (*self._find(unmarked, lang, limit, kinds), *mentions)}
        return [by_edges[edges] for edges in sorted(by_edges)]

    def _find(
        self, words: Sequence[str], lang: str | None, limit: int, kinds: frozenset[MatchKind]
    ) -> list[Mention]:
        spelt = [(at, text) for at, word in enumerate(words) if (text := spelling(word))]
        keys = [text.replace(" ", "").encode() for _, text in spelt]
        mentions = []
        for start, (first, _) in enumerate(spelt):
            for stop in self._stops(keys, start):
                name = " ".join([text for _, text in spelt[start:stop]])
                if matches := self._ranked(name, lang, limit, kinds):
                    mentions.append(Mention(first, spelt[stop - 1][0], matches))
        return mentions

    def look_up(
        self,
        name: str,
        lang: str | None = None,
        limit: int = LIMIT,
        kinds: frozenset[MatchKind] = ALL_KINDS,
    ) -> Sequence[NameMatch]:
        """The entries that have this name, or else this name without signs such as ®."""
        found = self._ranked(spelling(name), lang, limit, kinds)
        if found or (unmarked := without_marks(name)) == name:
            return found
        return self._ranked(spelling(unmarked), lang, limit, kinds)

    def near(
        self, name: str, lang: str | None = None, limit: int = LIMIT, edits: int | None = None
    ) -> Sequence[NameMatch]:
        """Entries whose name is one typo away, or two if none of those has a description.

        `edits`, at most 2, overrides what `allowed_edits` allows for a name of this length.
        Digits are never typos: `boeing 737` is not `boeing 747`.
        """
        key = name_key(name)
        best: dict[tuple[int, int], NameMatch] = {}
        for distance in range(1, (allowed_edits(key) if edits is None else edits) + 1):
            keys = {each for view in self._views for each in view.near(key, distance)}
            found = (
                match._replace(edits=distance, is_respaced=False)
                for other in keys
                if _digits(other) == _digits(key)
                for match in self._ranked(other, lang, limit, ALL_KINDS)
            )
            for match in sorted(found):
                best.setdefault((match.segments_ago, match.number), match)
            if not all(match.is_undescribed for match in best.values()):
                break
        return list(best.values())[:limit]

    def inflected(self, name: str, lang: str | None, limit: int = LIMIT) -> Sequence[NameMatch]:
        """Entries whose name this may be an inflected form of. Each counts as one edit away.

        Another ending is weak evidence, so the breaks between the words must agree.
        """
        names = self._names_among(title_forms(name, lang)) - {spelling(name)}
        found = (match for each in names for match in self._ranked(each, lang, limit, ALL_KINDS))
        best: dict[tuple[int, int], NameMatch] = {}
        for match in sorted(found):
            if not match.is_respaced:
                best.setdefault((match.segments_ago, match.number), match._replace(edits=1))
        return list(best.values())[:limit]

    def _names_among(self, forms: Sequence[Sequence[str]]) -> set[str]:
        """The known spellings that have one form of each word.

        Only the start of some key is carried on to the next word, so few combinations are tried.
        A pack's Bloom filter is not asked, since it would accept one of many forms by chance.
        """
        starts = {""}
        for own in forms:
            longer = {f"{start} {form}".strip() for start in starts for form in own}
            starts = {each for each in longer if not each or any(self._firsts(each))}
        return {s for s in starts if s and s.replace(" ", "").encode() in self._firsts(s)}

    def _firsts(self, spelt: str) -> list[bytes | None]:
        key = spelt.replace(" ", "").encode()
        return [view.names.first_from(key) for view in self._views]

    def _stops(self, keys: Sequence[bytes], start: int) -> Iterator[int]:
        """Where the names end that start at a word. The search ends once no key starts so."""
        prefix = b""
        for at in range(start, len(keys)):
            prefix += keys[at]
            firsts = [view.names.first_from(prefix) for view in self._views]
            if prefix in firsts:
                yield at + 1
            elif not any(firsts):
                return


def _knows(views: Sequence[SegmentView], name: str) -> bool:
    """Whether any entry, even a removed one, has had this name. It is quicker than ranking."""
    key = name_key(name).encode()
    return any(key in view.names for view in views)


def _rank(
    views: Sequence[SegmentView],
    spelt: str,
    lang: str | None,
    limit: int,
    kinds: frozenset[MatchKind],
) -> tuple[NameMatch, ...]:
    key = spelt.replace(" ", "").encode()
    own = (language_mark(lang), language_mark(ANY_LANGUAGE)) if lang else None
    found = []
    for view in views:
        live = (p for p in view.names.postings(key) if view.has(p >> NUMBER & MAX_NUMBER))
        for posting in islice(live, max(limit, _MAX_RANKED)):
            is_described, kind, obscurity, prior, number, language, spacing = unpack(posting)
            if kind in kinds:
                is_foreign = own is not None and language not in own
                rank = (
                    not is_described,
                    view.names.is_respaced(spacing, spelt),
                    is_foreign,
                    -prior,
                    kind,
                )
                found.append(NameMatch(0, *rank, view.ago, obscurity, number))
    return tuple(sorted(found)[:limit])
