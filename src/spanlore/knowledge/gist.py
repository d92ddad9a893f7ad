"""The few words of an entry that say what kind of thing it is."""

import regex

from spanlore.knowledge.entry import Entry, split_title

_READ = 400  # Characters of the text.
_ASIDE = regex.compile(r"[(（](?:[^()（）]++|(?R))*+[)）]")
_WORD = regex.compile(r"\p{Han}|\p{L}[[\p{L}\p{M}]--\p{Han}]*+", regex.VERSION1)
_SUBJECT_WORDS = 20
# Persian, Hindi and Bangla put the verb last, and Ukrainian has a dash in its place.
_COPULAS = {
    "de": {"ist", "war", "sind", "waren"},
    "en": {"is", "was", "are", "were"},
    "es": {"es", "fue", "era", "son"},
    "fr": {"est", "était", "fut", "sont"},
    "it": {"è", "fu", "era", "sono"},
    "pt": {"é", "foi", "era", "são"},
    "sv": {"är", "var"},
    "zh": {"是"},
}
_RELATIVES = {"who", "that", "which", "it", "que", "qui", "che", "som"}


def gist(entry: Entry, limit: int) -> list[str]:
    """Its kind, then the title's qualifier, then what its text says that it is."""
    name, qualifier = split_title(entry.title)
    text = _words(_ASIDE.sub(" ", entry.text[:_READ], concurrent=False))
    start = _predicate(text, set(_words(name)), entry.lang)
    return [*_words(f"{entry.kind[:_READ]} {qualifier}"), *text[start:]][:limit]


def _words(text: str) -> list[str]:
    """By default, `regex` lets another thread in after every word, which costs more than it."""
    return _WORD.findall(text.lower(), concurrent=False)


def _predicate(words: list[str], name: set[str], lang: str) -> int:
    """Where the words begin that follow "NAME is", or else the name alone."""
    copulas = _COPULAS.get(lang, _COPULAS["en"])
    for at, word in enumerate(words[:_SUBJECT_WORDS]):
        if word in _RELATIVES and word not in name:
            break
        if word in copulas and word not in name and not name.isdisjoint(words[:at]):
            return at + 1
    return next((at for at, word in enumerate(words) if word not in name), 0)
