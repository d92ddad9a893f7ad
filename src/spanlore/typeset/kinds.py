"""Which of the user's types a catalogue's kinds stand for."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from weakref import WeakKeyDictionary

from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.words import name_key
from spanlore.typeset.definitions import TypeDefinition, TypeSet
from spanlore.typeset.wording import other_numbers

_MAX_KIND = 200  # Characters. A catalogue's cell may be far longer, and is then no type's kind.

_stored: WeakKeyDictionary[KnowledgeBase, dict[str, list[str]]] = WeakKeyDictionary()


def kinds_of(definition: TypeDefinition) -> tuple[str, ...]:
    """The kinds that have this type: those that it lists, or else its own name."""
    return definition.kinds or (definition.name,)


def kind_key(kind: str) -> str:
    """An entry's kind without case, spaces or underscores."""
    return name_key(kind[:_MAX_KIND])


def kind_keys(kind: str) -> list[str]:
    """The keys of the entries' kinds that a type's kind stands for, singular and plural."""
    key = kind_key(kind)
    return [key, *other_numbers(key)]


@lru_cache(64)
def labels_by_kind(types: TypeSet) -> dict[str, tuple[str, ...]]:
    """From a `kind_key` to the types that its entries have, in the user's order."""
    labels: dict[str, tuple[str, ...]] = {}
    for each in types.types:
        for key in {key for kind in kinds_of(each) for key in kind_keys(kind)}:
            labels[key] = (*labels.get(key, ()), each.name)
    return labels


def stored_kinds(kb: KnowledgeBase, kinds: Iterable[str]) -> list[str]:
    """These kinds as the base's catalogues spell them, where they have them."""
    if (by_key := _stored.get(kb)) is None:
        by_key = {}
        for stored in kb.census.kinds:
            by_key.setdefault(kind_key(stored), []).append(stored)
        _stored[kb] = by_key
    keys = dict.fromkeys(key for kind in kinds for key in kind_keys(kind))
    return [stored for key in keys for stored in by_key.get(key, ())]


def sample_titles(
    kbs: Sequence[KnowledgeBase], types: TypeSet, limit: int
) -> dict[str, tuple[str, ...]]:
    """Up to `limit` titles of catalogue entries for each type, the same for the same snapshots."""
    samples = {}
    for each in types.types:
        own = [kb.census.titles(stored_kinds(kb, kinds_of(each)), limit) for kb in kbs]
        titles = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*own))))
        samples[each.name] = tuple(titles)[:limit]
    return samples
