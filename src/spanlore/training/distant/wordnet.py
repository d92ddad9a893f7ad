"""WordNet's nouns, read from its database files, as Debian's `wordnet-base` installs them.

NLTK's reader needs files that this package lacks, and only four are needed here.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spanlore.errors import SpanloreError

_PLURALS = (("ies", "y"), ("men", "man"), ("s", ""), ("es", ""))


class Synset(NamedTuple):
    """One meaning, with its usual name first. An instance is one thing, such as Paris."""

    names: list[str]
    hypernyms: list[str]
    gloss: str
    is_instance: bool


class WordNet:
    """`senses` has each noun's synsets, commonest first. `adjectives` keep their capitals."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").is_file():
            raise SpanloreError(
                f"{folder} has no data.noun. Give --wordnet the folder of WordNet's database, "
                "such as the one that Debian's wordnet-base installs."
            )
        self.hyponyms = cache(self._find_hyponyms)
        try:
            self.synsets = {row[0]: _synset(row) for row in _rows(folder / "data.noun")}
            self.senses = {
                _spaced(row[0]): [self.synsets[key] for key in row[-int(row[2]) :]]
                for row in _rows(folder / "index.noun")
            }
            self.adjectives = {name for row in _rows(folder / "data.adj") for name in _names(row)}
            self._irregular = {_spaced(r[0]): _spaced(r[1]) for r in _rows(folder / "noun.exc")}
        except (ValueError, LookupError):
            raise SpanloreError(
                f"The files in {folder} are damaged, or not of one WordNet. Install them again."
            ) from None

    def noun(self, phrase: str) -> str:
        """The lower-case phrase as WordNet lists it, which is mostly the singular, or else ""."""
        stems = (phrase[: -len(end)] + new for end, new in _PLURALS if phrase.endswith(end))
        forms = phrase, self._irregular.get(phrase, ""), *stems
        return next((form for form in forms if form in self.senses), "")

    def _find_hyponyms(self, noun: str) -> list[str]:
        """The names of all kinds of a noun, such as `teal` of `color`. `dish.2` names a sense."""
        word, _, number = noun.partition(".")
        at = int(number) - 1 if number.isdecimal() else 0
        senses = self.senses.get(word, [])[at : at + 1]
        return [
            name
            for synset in self.synsets.values()
            if not synset.is_instance and any(s in senses for s in list(self.ancestors(synset))[1:])
            for name in synset.names[:2]
            if synset in self.senses.get(name, [])[:3]
        ]

    def ancestors(self, synset: Synset) -> Iterator[Synset]:
        """The synset and its first hypernyms up to the root."""
        yield synset
        while synset.hypernyms:
            yield (synset := self.synsets[synset.hypernyms[0]])


def _rows(path: Path) -> Iterator[list[str]]:
    """Each line's fields. The licence at the top of a file is indented."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.split() for line in lines if line.strip() and not line.startswith(" "))


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _names(row: list[str]) -> list[str]:
    """An adjective may end with its place in a sentence, as `galore(ip)` does."""
    return [_spaced(name).partition("(")[0] for name in row[4 : 4 + 2 * int(row[3], 16) : 2]]


def _synset(row: list[str]) -> Synset:
    pointers, gloss = row[: row.index("|")], " ".join(row[row.index("|") + 1 :])
    hypernyms = [pointers[at + 1] for at, mark in enumerate(pointers) if mark in ("@", "@i")]
    return Synset(_names(row), hypernyms, gloss.partition(";")[0], "@i" in pointers)
