"""One slip in a word, of a kind that people make in its script."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import product

import regex
from anyascii import anyascii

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
_CLUSTER = regex.compile(r"\X")
_HAN = regex.compile(r"\p{Han}")
_MIN_CLUSTERS = 3  # A shorter word is not recognisable once a letter is lost or moved.


def misspell(word: str, chance: random.Random, lang: str | None = None) -> str:
    """The word with one slip, or unchanged if it can have none. Digits and punctuation stay."""
    kinds = [kind for kind in (_replaced(word, lang), *_fumbled(word)) if kind]
    return chance.choice(chance.choice(kinds)) if kinds else word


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
    if _HAN.match(letter):
        others = set(_han_by_reading().get(anyascii(letter), ()))
    else:
        groups = (group for script in _SOUND_ALIKE for group in script.split())
        others = {other for group in groups if letter in group for other in group}
        for keyboard in (_LATIN_KEYBOARDS[lang], *_OTHER_KEYBOARDS):
            others.update(_neighbours(letter, keyboard.split()))
        if (bare := unicodedata.normalize("NFD", letter)[0]).isascii():
            others.add(bare)
    return sorted(others - {letter})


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
