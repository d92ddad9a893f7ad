"""The form in which names are compared.

Each character is folded on its own, so a name's key is that of its words joined, however it was
cut into words. Indexes hold these keys: after a change here, raise `INDEX_VERSION`.
"""

import unicodedata
from functools import cache
from typing import Any

import regex
from anyascii import anyascii

from spanlore.text.words import split_words

# The vowel signs of Indic scripts are marks too, but they are letters to their readers.
_IGNORED = regex.compile(
    r"[\p{Block=Combining_Diacritical_Marks}\p{Variation_Selector}\p{Cs}\xad\u200d\u0640"
    r"[\p{Mn}&&\p{Block=Arabic}]\p{Canonical_Combining_Class=Nukta}]",
    regex.VERSION1,
)
_LIKE_A_SPACE = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Dash}\p{Quotation_Mark}\p{Pc}.,:;/·・‧ʼʻ`。、،]")
_A_WORD_ALONE = regex.compile(r"[\p{Han}\p{P}\p{S}]")
_LATIN = regex.compile(r"\p{Latin}")
_HAN = regex.compile(r"\p{Han}")
_PERSIAN = {"ي": "ی", "ى": "ی", "ك": "ک"}  # As typed on an Arabic keyboard.


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = folded = "".join(map(_fold, plain))
        return folded


_FOLDING = _Folding()


def spelling(name: str) -> str:
    """The name without case, accents, script variants or light punctuation, in spaced words."""
    return " ".join(name.translate(_FOLDING).split())


def name_key(name: str) -> str:
    """The spelling without its spaces. It is empty for a name like `...`."""
    return name.translate(_FOLDING).replace(" ", "")


def search_terms(text: str) -> list[str]:
    """The keys of the text's words, without punctuation and symbols."""
    keys = (name_key(text[start:end]) for start, end in split_words(text))
    return [key for key in keys if key[:1].isalnum()]


def _fold(character: str) -> str:
    if _IGNORED.match(character):
        return ""
    if _LIKE_A_SPACE.match(character):
        return " "
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if _LATIN.match(character):  # Such as ø and ł, which have no accent to take off.
        return anyascii(character).lower()
    if _HAN.match(character):
        character = _simplifier().convert(character)
    return (
        f" {character} " if _A_WORD_ALONE.match(character) else _PERSIAN.get(character, character)
    )


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
