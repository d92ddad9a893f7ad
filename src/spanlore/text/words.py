"""Cutting text into words, by one rule for all languages.

Words are cut finely, since an entity may span many words but never part of one.
"""

import regex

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


def split_words(text: str) -> list[Offsets]:
    """The start and end of every word. Spaces and invisible characters belong to none."""
    return [match.span() for match in _WORD.finditer(text, concurrent=False)]


def lower(text: str) -> str:
    """Lower case that keeps every offset: `İ` is the one letter that `str.lower` lengthens."""
    return text.replace("İ", "i").lower()
