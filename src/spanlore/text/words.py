"""Words, sentences, and the keys under which names are compared, by one rule for all languages.

Words are cut finely, since an entity may span many words but never part of one.

A key folds each character on its own, so a name's key is that of its words joined, however it was
cut into words. Indexes hold these keys, so a change to them needs a new `INDEX_VERSION`. Other ways
to write a name can instead be added as further keys, which leaves older indexes valid.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import regex
from anyascii import anyascii

from spanlore.text.stops import sentence_starts

Offsets = tuple[int, int]

_WORD = regex.compile(
    r"""
      [a-z]++ (?=[ ])                                   # the commonest case, first for speed
    | [\p{Han}&&[\p{L}\p{N}]] \p{M}*                    # Chinese: each character
    | (?: [\p{L}--\p{Han}] \. ){2,} (?!LETTER)          # U.S.
    | \d+ (?: [.,] \d+ )+ (?!LETTER)                    # 1,200.50
    | ['’] [sS] (?!LETTER)                              # the 's of a possessive
    | LETTER                                            # letters with their marks and joiners
      (?: [[\p{L}\p{N}\p{M}]--\p{Han}]++ | [\p{Join_Control}\xad]++ (?=LETTER) )*+
    | (?![\s\p{Cc}\p{Cf}\p{Cs}]) \X                     # punctuation, a symbol, an emoji
    """.replace("LETTER", r"[[\p{L}\p{N}]--\p{Han}]"),
    regex.VERBOSE | regex.VERSION1,
)

# Accents and the like. Indic vowel signs are combining marks too, but are kept: they spell words.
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

_TRADE_MARK = regex.compile(r"[™®©℠℗Ⓡ]|(?<=\w)\((?i:r|tm)\)")
_ENGLISH_CONJUNCTIONS = ("&", "and")
_AND = {"de": "und", "es": "y", "fr": "et", "it": "e", "pt": "e", "sv": "och", "uk": "і"}
_CONJUNCTIONS = {lang: (*_ENGLISH_CONJUNCTIONS, word) for lang, word in _AND.items()}
_MIN_JOINED = 4  # Letters around an ampersand. With fewer, `P&A` would get the key `panda`.


def split_words(text: str) -> list[Offsets]:
    """The start and end of every word. Spaces and invisible characters belong to none."""
    return [match.span() for match in _WORD.finditer(text, concurrent=False)]


def lower(text: str) -> str:
    """Lower case that keeps every offset: `İ` is the one letter that `str.lower` lengthens."""
    return text.replace("İ", "i").lower()


def primary_language(lang: str | None) -> str:
    """`de` for `de`, `de-AT` or `DE_at`, and an empty string for no language."""
    return lang.replace("_", "-").partition("-")[0].lower() if lang else ""


def split_sentences(text: str, words: Sequence[Offsets], lang: str | None = None) -> list[range]:
    """The word numbers of each sentence. They do not depend on the text's case."""
    starts, code = [start for start, _ in words], primary_language(lang) or "en"
    edges = {bisect_left(starts, start) for start in sentence_starts(lower(text), code)}
    return [range(first, stop) for first, stop in pairwise(sorted(edges | {0, len(words)}))]


class _Folding(dict[int, str]):
    """A table for `str.translate` that folds each character when it is first met."""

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


def without_marks(name: str) -> str:
    """The name with a space for each sign of a trade mark or copyright, such as ™ or `(R)`."""
    if name.isascii() and "(" not in name:  # Most names, and this is much quicker.
        return name
    return _TRADE_MARK.sub(" ", name, concurrent=False)


def other_conjunctions(spelt: str, lang: str) -> list[str]:
    """A spelling that has `&`, `+` or "and", rewritten with `&`, "and" and `lang`'s own word."""
    words, conjunctions = spelt.split(), _CONJUNCTIONS.get(lang, _ENGLISH_CONJUNCTIONS)
    if len(words) < 3:
        return []
    joints = {
        at for at in range(1, len(words) - 1) if words[at] in conjunctions or words[at] == "+"
    }
    if not joints or sum(len(w) for at, w in enumerate(words) if at not in joints) < _MIN_JOINED:
        return []
    return [
        " ".join(each if at in joints else word for at, word in enumerate(words))
        for each in conjunctions
    ]


@cache
def folding_libraries() -> str:
    """The versions of the libraries whose tables go into keys. Rare letters differ among them."""
    from importlib.metadata import version

    return " and ".join(f"{name} {version(name)}" for name in ("anyascii", "OpenCC"))


def search_terms(text: str) -> list[str]:
    """The keys of the text's words, without punctuation and symbols."""
    keys = (name_key(text[start:end]) for start, end in split_words(text))
    return [key for key in keys if key[:1].isalnum()]


def _fold(character: str) -> str:
    """What a decomposed, case-folded character becomes in a spelling."""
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
