"""When words that differ from a name still mean it: plurals, other spacing and punctuation."""

from collections.abc import Container, Sequence
from functools import cache
from itertools import pairwise

from spanlore.text.words import spelling

# These are not parts of a split word, as in "me at" for "meat", and have no plural.
_FUNCTION_WORDS = frozenset(
    """a am an and any are as at be but by can do does for has he her his if in is it its me my new
    news no not of on one or our so the their this to up us was we yes you your""".split()  # noqa: SIM905
)
# The endings of English singulars and their plurals.
_ENDINGS = (
    *(("", "s"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men")),
    *((ending, f"{ending}es") for ending in ("s", "x", "z", "ch", "sh", "o")),
)
_MAX_ABBREVIATION = 3  # Letters, as in "st. louis".


def other_numbers(word: str) -> list[str]:
    """What a lower-case English noun may be in the other number. Most of these are no words."""
    if word in _FUNCTION_WORDS or len(word) < 2 or not (word.isascii() and word[-2:].isalpha()):
        return []
    forms = []
    for singular, plural in _ENDINGS:
        if word.endswith(plural) and not word.endswith("ss"):
            forms.append(word.removesuffix(plural) + singular)
        if word.endswith(singular) and (singular or not word.endswith("s")):
            forms.append(word.removesuffix(singular) + plural)
    return [form for form in forms if len(form) > 1 and form not in _FUNCTION_WORDS]


def breaks_name(words: Sequence[str], name: str) -> bool:
    """Whether the words have a comma or a stop that the name lacks, as "navy, blue" has."""
    for before, word in pairwise(words):
        is_break = word in ",;:，、。" or (word == "." and len(before) > _MAX_ABBREVIATION)
        if is_break and word not in name:
            return True
    return False


def is_respaced_by_chance(text: str, name: str, lang: str | None) -> bool:
    """Whether the same letters in other words are no variant: "to go" is not Togo."""
    own, named = spelling(text).split(), spelling(name).split()
    if _FUNCTION_WORDS.isdisjoint(set(own) ^ set(named)):
        return False
    return all(word in _FUNCTION_WORDS or is_ordinary(word, lang) for word in own)


def is_ordinary(word: str, lang: str | None) -> bool:
    """Whether a word is in the dictionary of its language, or else in the English one."""
    return word.lower() in _dictionary(_code(lang) if has_dictionary(lang) else "en")


def has_dictionary(lang: str | None) -> bool:
    """Whether the language's ordinary words are known. Text that names none counts as English."""
    from spellchecker import SpellChecker

    return _code(lang) in SpellChecker.languages()


def _code(lang: str | None) -> str:
    return (lang or "en")[:3].lower().rstrip("-_")


@cache
def _dictionary(lang: str) -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(lang).word_frequency.dictionary
