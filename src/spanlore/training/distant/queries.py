"""Short queries: templates whose slots are filled with listed values or with entries' names."""

import random
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from heapq import heappush, heappushpop
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import Entry, split_title
from spanlore.knowledge.indexes.names import MAX_PRIOR
from spanlore.text.words import split_words
from spanlore.training.distant.records import Annotated, GoldLink, Mention
from spanlore.training.distant.tables import read_table
from spanlore.training.distant.taxonomy import NAMED, Taxonomy, Types

SOURCE = "queries"
ANY_KIND = "*"

_SLOT = re.compile(r"\{(\w+)\}")
_NUMBERS = {"N": (2, 99), "D": (2, 9), "YEAR": (1930, 2026)}
_NAMES_A_KIND, _MIN_NAMES = 3000, 8
_MAX_NAME_WORDS = 7
_PLAIN, _LISTED, _SURNAME = 0.06, 0.4, 0.08  # Shares of queries, of fillings and of people.
_HYPONYMS = 0.35  # Of the fillings of a slot that has `nouns`.
_CLUES = 0.25  # Of the queries with a linked name.
_MIN_CLUE = 4  # Letters.


class Slot(BaseModel):
    """Its values have the `types`. It also takes the names of entries of the `kinds`.

    It takes WordNet's hyponyms of the `nouns` too. `dish.2` is that word's second sense.
    """

    model_config = ConfigDict(extra="forbid")

    types: list[str] = []
    kinds: list[str] = []
    values: list[str] = []
    nouns: list[str] = []

    @model_validator(mode="after")
    def _can_be_filled(self) -> Self:
        if not self.kinds and not self.values:
            raise ValueError("the slot has neither kinds nor values")
        _check_texts(self.values, ())
        return self


class Domain(BaseModel):
    """One file of templates. Its `plain` phrases have no entity."""

    model_config = ConfigDict(extra="forbid")

    templates: list[str] = Field(min_length=1)
    plain: list[str] = []
    slots: dict[str, Slot]
    weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _slots_are_defined(self) -> Self:
        _check_texts([*self.templates, *self.plain], self.slots)
        return self


def _check_texts(texts: Iterable[str], slots: Container[str]) -> None:
    """A brace that is left over would be taught as a word."""
    for text in texts:
        if not split_words(text):
            raise ValueError(f"{text!r} has no words")
        for name in _SLOT.findall(text):
            if name not in slots and name not in _NUMBERS:
                raise ValueError(f"the slot {name} in {text!r} is not defined")
        if not {"{", "}"}.isdisjoint(_SLOT.sub("", text)):
            raise ValueError(f"{text!r} has a stray brace, and a slot's name must be one word")


def read_domains(folder: Path) -> list[Domain]:
    """The folder's `.toml` files. Hidden ones, such as those that macOS adds, are passed over."""
    if not (paths := sorted(folder.glob("[!.]*.toml"))):
        raise SpanloreError(f"{folder} holds no .toml files of templates. Check the path.")
    return [read_table(path, Domain, "Correct it.") for path in paths]


class Name(NamedTuple):
    """The highest `rank` is kept. It is random, but higher for a popular entry."""

    rank: float
    text: str
    types: Types
    id: str
    about: str


class NamePools:
    """A bounded sample of the names of each type."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self.by_type: dict[str, list[Name]] = defaultdict(list)

    def add(self, entry: Entry, types: Types) -> None:
        text = split_title(entry.title)[0]
        if "settlement" in types or "person" in types:
            text = text.partition(",")[0]
        if 0 < len(text.split()) <= _MAX_NAME_WORDS and text.isascii():
            # A name that is shorter than its title has namesakes, and teaches the most.
            weight = (1 + entry.popularity) * (1 if text == entry.title else 3)
            about = f"{entry.title.removeprefix(text)} {entry.kind}"
            name = Name(self._chance.random() ** (1 / weight), text, types, entry.id or "", about)
            for pool in map(self.by_type.__getitem__, types):
                (heappush if len(pool) < _NAMES_A_KIND else heappushpop)(pool, name)


class QueryWriter:
    def __init__(self, pools: NamePools, taxonomy: Taxonomy, chance: random.Random) -> None:
        self._pools = {kind: own for kind, own in pools.by_type.items() if len(own) >= _MIN_NAMES}
        self._taxonomy, self._chance = taxonomy, chance
        # A kind is drawn by the square root of its size, so that rare ones are met too.
        self._kinds = [
            kind for kind, own in self._pools.items() for _ in range(round(len(own) ** 0.5))
        ]

    def queries(self, domains: Sequence[Domain], count: int) -> Iterator[Annotated]:
        chance = self._chance
        for domain in chance.choices(domains, [each.weight for each in domains], k=count):
            is_plain = domain.plain and chance.random() < _PLAIN * min(len(domain.plain) / 10, 4)
            if query := self._filled(
                chance.choice(domain.plain if is_plain else domain.templates), domain
            ):
                yield query

    def _filled(self, template: str, domain: Domain) -> Annotated | None:
        draw = self._chance.random  # A slot that recurs keeps its kind, as in a list.
        words, mentions, drawn, clues = list[str](), [], dict[str, float](), list[str]()
        for at, part in enumerate(_SLOT.split(self._with_numbers(template))):
            if at % 2 == 0:
                words += _words(part)
            elif filling := self._filling(domain.slots[part], drawn.setdefault(part, draw())):
                text, mention, about = filling
                is_name = text.islower() and NAMED.intersection(mention.types) - {"location"}
                own = _words(text.title() if is_name and not mention.link else text)
                mentions.append(mention._replace(first=len(words), last=len(words) + len(own) - 1))
                words += own
                clues += [w for w in _words(about) if len(w) >= _MIN_CLUE and mention.link]
            else:
                return None
        if clues and words[-1] != "." and draw() < _CLUES:  # As in "paris texas" or "dune novel".
            return Annotated(SOURCE, [*words, self._chance.choice(clues)], mentions, [len(words)])
        return Annotated(SOURCE, words, mentions)

    def _filling(self, slot: Slot, draw: float) -> tuple[str, Mention, str] | None:
        """A text, its mention, and any words that tell it from its namesakes."""
        chance, types = self._chance, self._taxonomy.of_synonyms(slot.types)
        kinds = self._kinds if slot.kinds == [ANY_KIND] else list(self._known(slot.kinds))
        is_noun = slot.nouns and chance.random() < _HYPONYMS
        if is_noun and (nouns := self._taxonomy.wordnet.hyponyms(chance.choice(slot.nouns))):
            return chance.choice(nouns), Mention(0, 0, types), ""
        if slot.values and (not kinds or chance.random() < _LISTED):
            return self._with_numbers(chance.choice(slot.values)), Mention(0, 0, types), ""
        if not kinds:
            return None
        name = chance.choice(self._pools[kinds[int(draw * len(kinds))]])
        if "person" in name.types and chance.random() < _SURNAME:
            return name.text.split()[-1], Mention(0, 0, types or name.types), ""
        # A pack merges other sources' entries into a wiki's, so only those keep their ids.
        is_linked = "wiki" in name.id and (
            NAMED.intersection(name.types) or not name.text.islower()
        )
        link = GoldLink([name.id], MAX_PRIOR) if is_linked else None
        return name.text, Mention(0, 0, types or name.types, link=link), name.about

    def _known(self, kinds: Iterable[str]) -> Iterator[str]:
        return (kind for kind in kinds if kind in self._pools)

    def _with_numbers(self, text: str) -> str:
        def number(match: re.Match[str]) -> str:
            limits = _NUMBERS.get(match[1])
            return str(self._chance.randint(*limits)) if limits else match[0]

        return _SLOT.sub(number, text)


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text)]
