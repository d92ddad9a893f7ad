"""From an entry to its types: a "Spanish striker" is a striker, an athlete and a person."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from spanlore.knowledge.entry import Entry, split_title
from spanlore.knowledge.kinds import predicate_of
from spanlore.training.distant.wordnet import Synset, WordNet

Types = tuple[str, ...]

# The name of such a thing has these types. The word for its kind, such as "striker", does not.
NAMED = frozenset({"person", "location", "organization", "creative work", "event", "character"})

_CACHED = 200_000
_MAX_HYPERNYMS = 4
_MAX_SENSES = 4  # With more, the first sense is too often not the one that is meant.
_ARTICLE = re.compile(r"\b(?:an?|the|are|is|was|were) ")
_COORDINATION = re.compile(r",? (?:and|or) |, |/")
_PHRASE_END = re.compile(
    r" (?:of|in|on|at|by|for|from|to|with|as|near|about|within|between|during|under|that|who|which"
    r"|starring|made|held|built|found|used|set|won|run|sung|shot|given|native|known|famous|active"
    r"|(?:[a-z]+-)?[a-z]{2,}[^e]ed(?= |$)"
    r"|[a-z]+ing(?= (?:[A-Z]|of|in|on|at|from|to|with|as|for)))\b"
)
_OF = re.compile(r"(?:\S+ )*?(\S+) of (.+)")
_FIELDS = ("branch", "field", "area", "subfield", "study")
_GENRES = ("genre", "style", "subgenre")
_TITLE_HEAD = re.compile(r"(?:.*? )??(\S+)(?: (?:of|for|in|at|on) .*|,.*)?")
_MIN_CUE_ENTRIES, _MIN_CUE_SHARE = 8, 0.75


class Taxonomy:
    """Kinds are widened by `kinds.toml`, and by WordNet where that file does not know them."""

    def __init__(self, wordnet: WordNet) -> None:
        table = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))
        self.wordnet = wordnet
        self._vague, self._transparent, self._incidental = (
            set(_listed(table[key])) for key in ("vague", "transparent", "incidental")
        )
        self._broader: dict[str, list[str]] = {name: [] for name in table["is"]}
        for name, kinds in table["is"].items():
            for kind in _listed(kinds):
                self._broader.setdefault(kind, []).append(name)
        self.glosses: dict[str, str] = {}  # Of the types that WordNet gave.
        self.of_kind = lru_cache(_CACHED)(self._of_kind)

    def widened(self, names: Iterable[str]) -> Types:
        """The types, followed by all broader ones."""
        found = list(dict.fromkeys(names))
        for name in found:
            found += [each for each in self._broader.get(name, ()) if each not in found]
        return tuple(found)

    def of_synonyms(self, names: Sequence[str]) -> Types:
        """Only the first is widened. An amenity may be called a facility, and is still no place."""
        names = [name.strip() for name in names if name.strip()]
        return tuple(dict.fromkeys([*names, *self.widened(names[:1])]))

    def of_entry(self, entry: Entry) -> Types:
        """From what its text says that it is, and else from its kind or its title's qualifier."""
        qualifier = self.of_kind(split_title(entry.title)[1])
        own = self.of_kind(predicate_of(entry)) or self.of_kind(entry.kind)
        if NAMED.intersection(qualifier) - set(own):  # Editors chose the qualifier, so it wins.
            return qualifier
        return tuple(dict.fromkeys(own + qualifier))

    def of_noun(self, title: str, types: Types = ()) -> Types:
        """The types of a common noun, whose entry has `types`. It is not of its own type."""
        noun = self.wordnet.noun(name := split_title(title)[0].lower())
        own = self._of_head(noun) if noun and name == title.lower() else ()
        types = own if "person" in own else types or own
        if "person" in types:
            return self.widened(["occupation"])
        return () if NAMED.intersection(types) else tuple(t for t in types if t != noun)

    def _of_kind(self, kind: str) -> Types:
        found: list[str] = []
        kind = _ARTICLE.sub("", kind)
        for phrase in _COORDINATION.split(_PHRASE_END.split(self._without_of(kind), 1)[0]):
            types = self._of_phrase(phrase.split())
            # In "rock and roll singer" and "town, Ohio", the parts disagree. A person wins.
            if "person" in types and "person" not in found:
                found = []
            if not found or NAMED.intersection(types) == NAMED.intersection(found):
                found += types
        return tuple(dict.fromkeys(found))

    def _without_of(self, kind: str) -> str:
        """`species of bird` as `bird`, and `genre of popular music` as `popular music genre`."""
        if not (match := _OF.fullmatch(kind)) or _PHRASE_END.search(kind[: match.end(1)]):
            return kind
        if match[1] in _FIELDS and match[2][0].islower():
            return "field"
        if match[1] in _GENRES:
            return f"{_PHRASE_END.split(match[2], 1)[0]} {match[1]}"
        return self._without_of(match[2]) if match[1] in self._transparent else kind

    def _of_phrase(self, words: list[str]) -> Types:
        """The head may have several words. One more word before it makes a narrower type."""
        for start in range(max(len(words) - 3, 0), len(words)):
            head = " ".join(words[start:]).lower()
            stem = head if head in self._broader else head.removesuffix("s")
            head = stem if stem in self._broader else self.wordnet.noun(head)
            if head in self._broader or (head and words[-1].islower()):
                types = self._of_head(head)
                before = words[start - 1] if start else ""
                is_narrower = before.islower() and before not in self._incidental
                return (f"{before} {head}", *types) if is_narrower and types else types
        return ()

    def _of_head(self, head: str) -> Types:
        if head in self._broader:
            return self.widened([head])
        senses = [each for each in self.wordnet.senses[head] if not each.is_instance]
        if head in self._vague or not 0 < len(senses) <= _MAX_SENSES:
            return ()
        self.glosses.setdefault(head, senses[0].gloss)
        return self.widened([head, *self._hypernyms(senses[0])])

    def _hypernyms(self, sense: Synset) -> list[str]:
        """The nearest few, and the first that `kinds.toml` knows."""
        found: list[str] = []
        for synset in self.wordnet.ancestors(sense):
            name = synset.names[0].lower()
            if name in self._broader:
                return [*found, name]
            if name not in self._vague and len(found) < _MAX_HYPERNYMS:
                self.glosses.setdefault(name, synset.gloss)
                found.append(name)
        return found


class TitleCues:
    """Guesses the types of a title that has no entry, from titles that start or end like it."""

    def __init__(self) -> None:
        self._entries = Counter[str]()
        self._types: dict[str, Counter[str]] = defaultdict(Counter)

    def learn(self, title: str, types: Types) -> None:
        for cue in _cues(title):
            self._entries[cue] += 1
            if self._entries[cue] > 1:  # Most cues occur once, and would only fill memory.
                self._types[cue].update(types)

    def types(self, title: str) -> Types:
        for cue in _cues(title):
            if (entries := self._entries[cue] - 1) >= _MIN_CUE_ENTRIES:
                counts = self._types[cue].items()
                if found := tuple(name for name, n in counts if n >= _MIN_CUE_SHARE * entries):
                    return found
        return ()


def _cues(title: str) -> Iterator[str]:
    """The head word, as in `University of Kent`, what follows a comma, and the first word."""
    name = split_title(title)[0]
    if " " in name and (head := _TITLE_HEAD.fullmatch(name)):
        if ", " in name:
            yield "," + name.rpartition(", ")[2] + " " + head[1] * head[1].islower()
        yield f"{head[1]}$"
        yield f"^{name.split()[0]} {min(name.count(' '), 3)}"


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
