"""Where an entity may start and end in raw text. Text that came as words keeps its spans."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise

import regex

from spanlore.features.inputs import END_MARKS, LINE_BREAK
from spanlore.text.document import Span
from spanlore.text.inflection import elided_word
from spanlore.text.words import Offsets

_ABBREVIATIONS = frozenset({"bros", "co", "corp", "inc", "jr", "ltd", "sr", "st"})
_ADDRESS = regex.compile(
    r"""
      (?<![LETTER.'+-]) [LETTER.'+-]++ @ [LETTER-]++ (?: \. [LETTER-]++ )+
    | (?<![LETTER.-])
      (?: [a-z]++ :// | www \. | (?: [a-z0-9-]++ \. )++ (?: com|org|net|edu|gov|info|[a-z]{2} ) / )
      [LETTER!#-;=?-~]* [LETTER/]
    """.replace("LETTER", r"\p{Latin}\p{M}0-9_"),  # Chinese around an address is not part of it.
    regex.VERBOSE | regex.IGNORECASE,
)


def _addresses(text: str, words: Sequence[Offsets]) -> list[range]:
    """The words of each e-mail or web address in a sentence."""
    start, end = words[0][0], words[-1][1]
    if "@" not in (own := text[start:end].lower()) and "/" not in own and "www." not in own:
        return []  # Most sentences, and this is much quicker than the pattern.
    found, starts = _ADDRESS.finditer(text, start, end, concurrent=False), [a for a, _ in words]
    return [range(bisect_left(starts, a.start()), bisect_left(starts, a.end())) for a in found]


def _by_line(text: str, words: Sequence[Offsets], span: Span) -> list[Span]:
    """A span that fills several whole lines is a list of names, not one wrapped name."""

    def starts_line(at: int) -> bool:
        is_edge = at in (0, len(words))
        return is_edge or bool(LINE_BREAK.search(text, words[at - 1][1], words[at][0]))

    if not LINE_BREAK.search(text, words[span.first][0], words[span.last][1], concurrent=False):
        return [span]
    edges = list(filter(starts_line, range(span.first, span.last + 2)))
    if edges[:1] != [span.first] or edges[-1] != span.last + 1:
        return [span]
    return [span._replace(first=a, last=b - 1, entry=None) for a, b in pairwise(edges)]


def _without_elision(text: str, words: Sequence[Offsets], span: Span, lang: str | None) -> Span:
    """MultiCoNER has `l'italie` as one word, so a model learns to take the article with the name.

    It goes where the capitals or the entry's title show that it is no part of the name.
    """
    if span.last < span.first + 2:
        return span
    elided = elided_word(text[words[span.first][0] : words[span.first + 1][1]], lang)
    if not elided:
        return span
    if span.entry:
        title = span.entry.title.lower()
        # An entry may have its English title, as L'Étranger has The Stranger.
        is_own = elided_word(title, lang) == elided or (elided == "l" and title.startswith("the "))
    else:
        article, name = (text[words[span.first + at][0]] for at in (0, 2))
        is_own = article.isupper() or not name.isupper()
    return span if is_own else span._replace(first=span.first + 2)


def trimmed(
    text: str, words: Sequence[Offsets], spans: Sequence[Span], lang: str | None = None
) -> list[Span]:
    """A sentence's spans, without its last mark, elisions, and parts of e-mail or web addresses.

    A span that is exactly an address stays, since a model may have been trained to find those.
    """
    if not spans:
        return []
    addresses = _addresses(text, words)
    inside = {at for address in addresses for at in address}

    def word(at: int) -> str:
        return text[slice(*words[at])]

    def is_closing(at: int, span: Span) -> bool:
        if word(at) not in END_MARKS or (span.entry and span.entry.title.endswith(word(at))):
            return False
        if word(at) == "." and (len(word(at - 1)) == 1 or word(at - 1).lower() in _ABBREVIATIONS):
            return False
        return word(at) in "?？؟" or all(word(n) in END_MARKS for n in range(at, len(words)))

    kept = []
    for span in (part for each in spans for part in _by_line(text, words, each)):
        own = range(span.first, span.last + 1)
        if not inside.isdisjoint(own) and own not in addresses:
            letters = [at for at in own if at in inside or word(at)[:1].isalnum()]
            runs = (list(run) for is_in, run in groupby(letters, inside.__contains__) if not is_in)
            if not (run := max(runs, key=len, default=None)):
                continue
            span = span._replace(first=run[0], last=run[-1], entry=None)
        while span.last > span.first and is_closing(span.last, span):
            span = span._replace(last=span.last - 1)
        kept.append(_without_elision(text, words, span, lang))
    return kept
