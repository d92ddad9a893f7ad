"""An entry's kind: a few words such as "romantic drama film", taken from its first sentence."""

from dataclasses import replace
from itertools import dropwhile, takewhile

import regex

from spanlore.knowledge.entry import ASIDE, Entry, predicate_start, split_title

MAX_KIND_WORDS = 6

_READ = 400  # Characters of the text.
_TOKEN = regex.compile(
    r"\p{Han}|(?:\p{L}\.){2,}|(?<!['’])[\p{L}\p{N}][[\p{L}\p{M}\p{N}]--\p{Han}]*+(?:[-'’]\p{L}++)*+|[.,;:。]",
    regex.VERSION1,
)
_HAN = regex.compile(r"\p{Han}")
_SPACE_IN_HAN = regex.compile(r"(?<=\p{Han}) (?=\p{Han})")
_ARTICLES = frozenset(
    "a an the any one un una uno une el la le les lo il los las o um uma ein eine en ett".split()  # noqa: SIM905
)
# A kind ends before a clause, and never ends with a word that only joins others.
_CLAUSES = frozenset(
    """. ; : 。 who whose which that where when while whom best known born based located situated
    released directed written recorded founded headquartered starring performed currently
    qui que dont né née che som""".split()  # noqa: SIM905
)
_JOINERS = _ARTICLES | frozenset(
    """, and or of in on at by for from to with as its their de du des en et à au y e di da do del
    und von och i""".split()  # noqa: SIM905
)


def with_kind(entry: Entry) -> Entry:
    """The entry with a kind from its text, unless it has one already or has no text."""
    if entry.kind or entry.is_listing or not (kind := kind_in_text(entry)):
        return entry
    return replace(entry, kind=kind, is_kind_derived=True)


def kind_in_text(entry: Entry) -> str:
    """The first words of what the text says that the entry is."""
    return shortened(predicate_of(entry))


def predicate_of(entry: Entry) -> str:
    """What the text says that the entry is, up to a clause and without numbers."""
    text = ASIDE.sub(" ", entry.text[:_READ], concurrent=False)
    tokens = _TOKEN.findall(text, concurrent=False)
    name = {word.lower() for word in _TOKEN.findall(split_title(entry.title)[0])}
    places = [at for at, word in enumerate(tokens) if word[0].isalpha()]
    first = predicate_start([tokens[at].lower() for at in places], name, entry.lang)
    start = places[first] if first < len(places) else len(tokens)
    words = (word for word in tokens[start:] if not word[0].isdecimal())
    rest = dropwhile(lambda word: word.lower() in _JOINERS or word in ".;:。", words)
    kind = " ".join(takewhile(lambda word: word not in _CLAUSES, rest))
    return regex.sub(r"(?: ,)+", ",", kind)


def shortened(kind: str) -> str:
    """At most `MAX_KIND_WORDS` words. In Chinese, two characters count as a word."""
    words = [word for word in kind.split() if word not in ("a", "an", "the")]
    is_chinese = bool(_HAN.search(kind))
    words = words[: MAX_KIND_WORDS * (2 if is_chinese else 1)]
    while len(words) > 1 and _is_dangling(words[-1].strip(",;")):
        words.pop()
    return _SPACE_IN_HAN.sub("", " ".join(words))[:80].rstrip(",;")


def _is_dangling(word: str) -> bool:
    """Whether a word only leads on to others, as `of` and `developed` do."""
    is_participle = word.islower() and len(word) > 5 and word.endswith("ed") and word[-3] != "e"
    return is_participle or word in _JOINERS or word in ("featuring", "including", "made", "used")
