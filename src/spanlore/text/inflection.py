"""The forms that the words of an inflected name may have in its title.

A stemmer cannot serve here, since indexes hold whole names and not stems. These rules instead
propose many forms, most of which are no words, and an index says which of them are names.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import regex

from spanlore.text.words import name_key, primary_language, spelling

_MIN_STEM, _MIN_FORM = 2, 3  # Characters. A shorter one is mostly that of another word.
_MAX_ENDING = 5
_MAX_WORDS = 12

# Endings in a text, and the endings that a title may have in their place. A dash stands for none.
Endings = Mapping[str, str]
_NONE: Endings = {}


class _Grammar(NamedTuple):
    """`last` holds for a name's last word, and `inner` for the others.

    `loose` are endings written after a half-space or a hyphen. `stems` are the changes at the end
    of a stem that has lost its ending. `elided` are the words that an apostrophe joins to a name.
    """

    last: Endings = _NONE
    inner: Endings = _NONE
    loose: str = ""
    stems: Endings = _NONE
    elided: str = ""


_UKRAINIAN = {
    # Nouns in the singular.
    "а ом ові": "- о",
    "у і": "- о а",
    "и ою": "а",
    "я еві": "ь й е -",
    "ю ем і": "ь й е я",
    "ем": "-",
    "ею": "я а",
    "єю": "я",
    "єм єві": "й",
    "ці": "ка к",
    "зі": "га г",
    "сі": "ха х",
    # Nouns in the plural.
    "ів ам ами ах": "и і",
    "ям ями ях": "і",
    # Adjectives.
    "ого ому им": "ий е",
    "ої ій": "а",
    "их им ими": "і",
    "ього ьому ім": "ій є",
    "ьої ьою ій": "я",
}
_UKRAINIAN_STEMS = {"ов ев": "ів", "єв": "їв", "ост": "ість", "ол": "іль", "ц": "ець", "к": "ок"}
# Keys already take the Arabic ي and ك for ی and ک, but they keep these three apart.
_PERSIAN_HEH = {"ه": "ة ۀ", "ة": "ه ۀ", "ۀ": "ه ة"}

_GRAMMARS = {
    "bn": _Grammar(last={"র ের য়ের ে য় তে কে": "-"}, loose="এর এ র কে তে"),
    "de": _Grammar(
        # The -n of a dative plural is left out, since it would turn most verbs into nouns.
        last={"s es": "-"},
        inner={"s es": "-", "e em en er es": "e er es"},
    ),
    "fa": _Grammar(
        last={**_PERSIAN_HEH, "ها های": "-", "ای": "ا", "وی": "و"},
        inner=_PERSIAN_HEH,
        loose="ی ها های",
    ),
    "fr": _Grammar(elided="l d qu jusqu lorsqu puisqu"),
    "hi": _Grammar(last={"े": "ा", "ों": "- ा", "ियों": "ी ि"}),
    "it": _Grammar(elided="l d un all coll dall dell nell sull quest quell"),
    "sv": _Grammar(last={"s": "-"}, loose="s"),
    "uk": _Grammar(last=_UKRAINIAN, inner=_UKRAINIAN, stems=_UKRAINIAN_STEMS),
}
_BEFORE_APOSTROPHE = regex.compile(r"(\p{L}+) ?['’ʼ]")


def is_inflecting(lang: str | None) -> bool:
    """Whether there are rules for this language."""
    return primary_language(lang) in _GRAMMARS


def elided_word(name: str, lang: str | None) -> str:
    """The article or preposition that an apostrophe joins to the name's start, if it has one."""
    code, found = primary_language(lang), _BEFORE_APOSTROPHE.match(name)
    word = found[1].lower() if found and code in _GRAMMARS else ""
    return word if word and word in _rules(code).elided else ""


def title_forms(name: str, lang: str | None) -> list[list[str]]:
    """For each word of the name's spelling: that word, and then what a title may have for it.

    An empty form means that the title lacks the word. A name that no rule fits has no words.
    """
    code = primary_language(lang)
    if code not in _GRAMMARS or not 0 < len(words := spelling(name).split()) <= _MAX_WORDS:
        return []
    rules = _rules(code)
    forms = [[word, *_with_other_ending(word, rules.inner, rules.stems)] for word in words[:-1]]
    forms.append([words[-1], *_with_other_ending(words[-1], rules.last, rules.stems)])
    for own in forms[1:]:
        if own[0] in rules.loose:
            own.append("")
    if len(words) > 1 and words[0] in rules.elided and _BEFORE_APOSTROPHE.match(name):
        # `dell'Aquila` has swallowed the article of L'Aquila.
        forms[0] += ["", "l"] if words[0].endswith("ll") else [""]
    return [list(dict.fromkeys(own)) for own in forms] if max(map(len, forms)) > 1 else []


_Table = Mapping[str, list[str]]


class _Rules(NamedTuple):
    """A grammar whose letters are folded as those of keys are."""

    last: _Table
    inner: _Table
    stems: _Table
    loose: list[str]
    elided: list[str]


@cache
def _rules(code: str) -> _Rules:
    grammar = _GRAMMARS[code]
    tables = _table(grammar.last), _table(grammar.inner), _table(grammar.stems)
    return _Rules(*tables, _keys(grammar.loose), _keys(grammar.elided))


def _keys(words: str) -> list[str]:
    return [name_key(word) for word in words.split()]


def _table(endings: Endings) -> _Table:
    table: dict[str, list[str]] = {}
    for written, titled in endings.items():
        for ending in _keys(written):
            table.setdefault(ending, []).extend(_keys(titled))
    return table


def _with_other_ending(word: str, endings: _Table, stems: _Table) -> Iterator[str]:
    for stem, ending in _cuts(word, endings):
        yield stem + ending
        if not ending:
            yield from map("".join, _cuts(stem, stems))


def _cuts(word: str, endings: _Table) -> Iterator[tuple[str, str]]:
    """Each stem that the word may have, with each ending that a title may give it."""
    for at in range(max(_MIN_STEM, len(word) - _MAX_ENDING), len(word)):
        for ending in endings.get(word[at:], ()):
            if at + len(ending) >= _MIN_FORM:
                yield word[:at], ending
