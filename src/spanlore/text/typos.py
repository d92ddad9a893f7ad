"""Slips in a word, of the kinds that people make in its script."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import product

import regex
from anyascii import anyascii
from rapidfuzz.distance import OSA

_LATIN_KEYBOARDS = {
    None: "qwertyuiop asdfghjkl zxcvbnm",
    "de": "qwertzuiopü asdfghjklöä yxcvbnm",
    "fr": "azertyuiop qsdfghjklm wxcvbn",
}
_OTHER_KEYBOARDS = ("йцукенгшщзхї фівапролджє ячсмитьбю", "ضصثقفغعهخحجچ شسیبلاتنمکگ ظطزرذدپو")
# Hindi and Bangla are mostly typed by sound, so their slips are between letters that sound alike.
_SOUND_ALIKE = (
    "िी ुू ेै ोौ इई उऊ ंँ शषस बवभ नण कख गघ चछ जझ टठत डढद तथ दध पफ",
    "িী ুূ ইঈ উঊ শষস নণ জযঝ বভ কখ গঘ চছ টঠত ডঢদ তথ দধ পফ",
    "سصث زذضظ تط حه قغ اآع",
    "иії еє гґ",
)
# Spellings that sound alike in English: a pattern, and what may stand in its place.
_ENGLISH_SOUNDS = r"""
    ph>f (?<!f)f(?=[aeiou])>ph ck>k c(?=[aoulr])>k (?<!c)k(?=[aou])>c c(?=[eiy])>s qu>kw (?<=.)x>ks
    tion>shun (?<=[aeiou])s(?=[aeiou])>z g(?=[eiy])>j wh>w ^kn>n ^wr>r igh>y ([^aeiou])\1>\1
    ee>ea ea>ee ie>ei ei>ie ai>ay ay>ey oo>u ou>ow oa>o au>aw (?<=[^aeiou])y>i (?<=[^aeiou])i$>y
    (?<=[^aeiou])i(?=[^aeiou]e$)>y (?<=..)er$>a (?<=..)[ao]r$>er (?<=..)[ao](?=n$)>e
    (?<=..)e(?=nt$|nce$)>a (?<=[^aeiou])le$>el
"""
_TRIES = 10
_CLUSTER = regex.compile(r"\X")
_HAN = regex.compile(r"\p{Han}")
_MIN_CLUSTERS = 3  # A shorter word is not recognisable once a letter is lost or moved.


def misspell(word: str, chance: random.Random, lang: str | None = None) -> str:
    """The word with one slip, or unchanged if it can have none. Digits and punctuation stay."""
    kinds = [kind for kind in (_replaced(word, lang), *_fumbled(word)) if kind]
    return chance.choice(chance.choice(kinds)) if kinds else word


def misspell_twice(word: str, chance: random.Random, lang: str | None = None) -> str:
    """The word two edits away, or unchanged if it is too short to survive that."""
    if len(_CLUSTER.findall(word)) > _MIN_CLUSTERS:
        for _ in range(_TRIES):  # The second slip may undo the first.
            if (
                OSA.distance(word, wrong := misspell(misspell(word, chance, lang), chance, lang))
                > 1
            ):
                return wrong
    return word


def spell_by_ear(word: str, chance: random.Random, lang: str | None = None) -> str:
    """Another spelling of the same sound, or the word if it has none. Latin is read as English."""
    others = []
    for pattern, spelling in (rule.split(">") for rule in _ENGLISH_SOUNDS.split()):
        for match in regex.finditer(pattern, word, regex.IGNORECASE):
            new = match.expand(spelling)
            new = new.upper() if word.isupper() else new.title() if match[0][0].isupper() else new
            others += [word[: match.start()] + new + word[match.end() :]] * match[0].isalpha()
    others += [
        word[:at] + other + word[at + 1 :]
        for at, letter in enumerate(word)
        for other in sorted(_sounding_like(letter) - {letter})
    ]
    return chance.choice(others) if others else word


def _replaced(word: str, lang: str | None) -> list[str]:
    return [
        word[:at] + (other.upper() if letter.isupper() else other) + word[at + 1 :]
        for at, letter in enumerate(word)
        for other in _mistaken_for(letter.lower(), lang if lang in _LATIN_KEYBOARDS else None)
    ]


def _fumbled(word: str) -> tuple[list[str], ...]:
    """A letter dropped, doubled or swapped with the next. It takes its marks along."""
    parts = _CLUSTER.findall(word)
    typed = [at for at, part in enumerate(parts) if part[0].isalpha() and not _HAN.match(part)]
    if len(typed) < _MIN_CLUSTERS:
        return ()
    pairs = [at for at in typed if at + 1 in typed and parts[at] != parts[at + 1]]
    return (
        ["".join(parts[:at] + parts[at + 1 :]) for at in typed],
        ["".join(parts[: at + 1] + parts[at:]) for at in typed],
        ["".join([*parts[:at], parts[at + 1], parts[at], *parts[at + 2 :]]) for at in pairs],
    )


@cache
def _mistaken_for(letter: str, lang: str | None) -> list[str]:
    others = _sounding_like(letter)
    for keyboard in (_LATIN_KEYBOARDS[lang], *_OTHER_KEYBOARDS):
        others.update(_neighbours(letter, keyboard.split()))
    if (bare := unicodedata.normalize("NFD", letter)[0]).isascii():
        others.add(bare)
    return sorted(others - {letter})


def _sounding_like(letter: str) -> set[str]:
    if _HAN.match(letter):
        return set(_han_by_reading().get(anyascii(letter), ()))
    groups = (group for script in _SOUND_ALIKE for group in script.split())
    return {other for group in groups if letter in group for other in group}


def _neighbours(letter: str, rows: list[str]) -> Iterable[str]:
    """Each row lies half a key to the right of the one above."""
    for at, row in enumerate(rows):
        if (key := row.find(letter)) >= 0:
            yield from row[max(key - 1, 0) : key + 2]
            yield from rows[at - 1][key : key + 2] if at else ""
            yield from rows[at + 1][max(key - 1, 0) : key + 1] if at + 1 < len(rows) else ""


@cache
def _han_by_reading() -> dict[str, list[str]]:
    """The 3,755 common characters of GB 2312 by their pinyin: what an input method offers."""
    readings = defaultdict(list)
    for code in product(range(0xB0, 0xD8), range(0xA1, 0xFF)):
        with suppress(UnicodeDecodeError):  # The last row is not full.
            character = bytes(code).decode("gb2312")
            readings[anyascii(character)].append(character)
    return readings
