"""Every place where a sentence names a catalogue's entry of one of the user's types.

Matches may overlap. Choosing among them is left to a model's decoder, or to `precedence.py`.
"""

import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.names import NameFinder, NameMatch, allowed_edits
from spanlore.text.document import Link
from spanlore.text.words import name_key, spelling
from spanlore.typeset import wording
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.kinds import kind_key, labels_by_kind

How = Literal["exact", "respaced", "plural", "typo"]
HOWS: tuple[How, ...] = ("exact", "respaced", "plural", "typo")  # The surest first.

_NAMESAKES = 32  # Entries that are read for one name.
_MAX_WORDS = 6  # Of a name that is found in the other number or with a typo.
_SEARCHES, _WORDS = 24, 24  # At most this many searches for typos in this many words.
_MIN_UNCHECKED = 8  # Letters of a misspelt name, in a language that has no dictionary.
_KIND_LENGTH = 200
_CACHED_NAMES = 20_000


class Match(NamedTuple):
    """The words `first` to `last` inclusive name `entry`, whose kind gives them the type `label`.

    `edits` counts the typos, and is 0 unless `how` is `typo`.
    """

    first: int
    last: int
    label: str
    entry: Link
    edits: int
    how: How


class _Hit(NamedTuple):
    """An entry with the key of its kind, and the one of its names that matched."""

    entry: Link
    kind: str
    name: str
    edits: int
    how: How


Edges = tuple[int, int]


def find_matches(
    words: Sequence[str], kbs: Sequence[KnowledgeBase], types: TypeSet, lang: str | None = None
) -> list[Match]:
    """All matches in a sentence, from left to right, with at most one for a span and a type.

    That one is the surest, and of equally sure ones that of the earliest knowledge base.
    """
    catalogues = [_catalogue(kb, kb.catalogue) for kb in kbs if kb.catalogue]
    if not catalogues or not types.types:
        return []
    found: dict[Edges, list[_Hit]] = {}

    def add(first: int, last: int, hits: Sequence[_Hit]) -> None:
        own = words[first : last + 1]
        if kept := [hit for hit in hits if not wording.breaks_name(own, hit.name)]:
            found.setdefault((first, last), []).extend(kept)

    spelt = [spelling(word) for word in words]
    for catalogue in catalogues:
        for first, last, _ in catalogue.finder.find(words, lang):
            add(first, last, catalogue.named(" ".join(words[first : last + 1]), lang))
        for first, last, name in _in_other_number(spelt, catalogue.finder):
            add(first, last, [hit._replace(how="plural") for hit in catalogue.named(name, lang)])
    budget = _SEARCHES * (len(words) // _WORDS + 1)
    for first, last in islice(_maybe_misspelt(words, spelt, set(found), lang), budget):
        name = " ".join(words[first : last + 1])
        hits = [hit for catalogue in catalogues for hit in catalogue.near(name, lang)]
        add(first, last, [hit for hit in hits if not _is_padded(hit, first, last, found)])
    return _typed(found, types)


def _in_other_number(spelt: Sequence[str], finder: NameFinder) -> Iterator[tuple[int, int, str]]:
    """The spans that are a known name with their last word in the other number, and that name."""
    for last, word in enumerate(spelt):
        forms = wording.other_numbers(word)
        for first in range(max(last + 1 - _MAX_WORDS, 0), last + 1):
            names = (" ".join([*spelt[first:last], form]) for form in forms if spelt[first])
            yield from ((first, last, name) for name in names if finder.knows(name))


def _maybe_misspelt(
    words: Sequence[str], spelt: Sequence[str], matched: set[Edges], lang: str | None
) -> Iterator[Edges]:
    """The spans with a word that is neither in a dictionary nor in a match, the shortest first."""
    covered = {at for first, last in matched for at in range(first, last + 1)}
    strange = [
        at
        for at, word in enumerate(words)
        if at not in covered
        and len(spelt[at]) > 1
        and spelt[at].isalpha()
        and not wording.is_ordinary(word, lang)
    ]
    shortest = 0 if not strange or wording.has_dictionary(lang) else _MIN_UNCHECKED
    for length in range(1, _MAX_WORDS + 1):
        firsts = {first for at in strange for first in range(max(at + 1 - length, 0), at + 1)}
        for first in sorted(each for each in firsts if each + length <= len(words)):
            last = first + length - 1
            key = "".join(spelt[first : last + 1]).replace(" ", "")
            if spelt[first] and spelt[last] and len(key) >= shortest and allowed_edits(key):
                yield first, last


def _is_padded(hit: _Hit, first: int, last: int, found: dict[Edges, list[_Hit]]) -> bool:
    """Whether fewer words name the entry as well, so that "a" in "a refrigeratr" is no typo."""
    inner = (found.get((a, b), ()) for a in range(first, last + 1) for b in range(a, last + 1))
    return any(each.entry == hit.entry and each.edits <= hit.edits for own in inner for each in own)


def _typed(found: dict[Edges, list[_Hit]], types: TypeSet) -> list[Match]:
    labels, matches = labels_by_kind(types), dict[tuple[Edges, str], Match]()
    for edges in sorted(found):
        for hit in sorted(found[edges], key=lambda hit: (hit.edits, HOWS.index(hit.how))):
            for label in labels.get(hit.kind, ()):
                match = Match(*edges, label, hit.entry, hit.edits, hit.how)
                matches.setdefault((edges, label), match)
    return list(matches.values())


class _Catalogue:
    """Cached look-ups in one snapshot's catalogues, which all sets of types share."""

    def __init__(self, kb: KnowledgeBase, finder: NameFinder) -> None:
        # Nothing here holds the snapshot, so its files close as soon as it is dropped.
        base, self.finder = weakref.proxy(kb), finder

        @lru_cache(_CACHED_NAMES)
        def named(name: str, lang: str | None) -> list[_Hit]:
            hits = (_hit(base, each, name) for each in finder.look_up(name, lang, _NAMESAKES))
            return [
                hit
                for hit in hits
                if hit.how == "exact" or not wording.is_respaced_by_chance(name, hit.name, lang)
            ]

        @lru_cache(_CACHED_NAMES)
        def near(name: str, lang: str | None) -> list[_Hit]:
            return [_hit(base, each, name) for each in finder.near(name, lang, _NAMESAKES)]

        self.named, self.near = named, near


_catalogues = weakref.WeakKeyDictionary[KnowledgeBase, _Catalogue]()


def _catalogue(kb: KnowledgeBase, finder: NameFinder) -> _Catalogue:
    return _catalogues.get(kb) or _catalogues.setdefault(kb, _Catalogue(kb, finder))


def _hit(kb: KnowledgeBase, match: NameMatch, text: str) -> _Hit:
    entry, key = kb.entry(match), name_key(text)
    link = Link(entry.id or "", entry.title, entry.lang, entry.kind[:_KIND_LENGTH], entry.wikidata)
    names = (name for name, _ in entry.names())
    name = min(names, key=lambda name: OSA.distance(name_key(name), key))
    how: How = "typo" if match.edits else "respaced" if match.is_respaced else "exact"
    return _Hit(link, kind_key(entry.kind), name, match.edits, how)
