"""Where sentences end: sentencex's rules, and corrections to them for some languages."""

from functools import cache

import regex
import sentencex

# The codes for several languages and for an unknown one. A stop must satisfy all these rules.
_MIXED = ("mul", "und")
_RULES_OF_MIXED = ("en", "de", "es", "fr", "it", "uk")

_LONE_LETTER = r"(?<![\w'’]) [a-z] \."
_GERMAN_ORDINAL = r"""
      \b (?: [ai]m | beim | vom | zu[mr] | ins | d (?: as | ie | e[mnrs] )
        | (?: sein | ihr | jed ) (?: e[mnrs]? )? ) \s+ \d{1,3} \.
    | \b \d{1,3} \. (?= \s* (?:
        januar|jänner|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember
        | jahrhunderts? | jh | weltkrieg (?: e?s )? | (?: bundes )? liga | fc | fsv
        | (?: bis | und ) \s+ \d+ \.
      ) (?!\w) )
"""

# Each pattern reads lower case, and ends with a mark that ends no sentence.
_FALSE_ENDS = {
    "bn": r"(?<!\w) (?: ড | ডা | মো | মোসা | মি | এ | বি | সি | ডি | কে | এম | এন | এস ) \.",
    "de": _GERMAN_ORDINAL,
    "es": rf"{_LONE_LETTER} | \b ee \.",
    "fr": _LONE_LETTER,
    "hi": r"(?<!\w) (?: डॉ | डा | प्रो | पं | ए | बी | सी | डी | जे | के | एम | एन | पी | आर | एस ) \.",
    "it": _LONE_LETTER,
    "pt": rf"{_LONE_LETTER} | \b av \.",
    "sv": r"\b t \. \s? ex \. | (?<![\w'’:.]) [a-z] \.",
    "zh": r"\d ． (?=\d)",
}
# sentencex reads on where a Latin letter follows. A title in 《》 may hold such a mark.
_CHINESE_END = regex.compile(r"[。！？](?=[a-z0-9])(?![^《》]{0,40}》)")
_INITIAL = regex.compile(r"(?<!\S)\p{Ll}")
_SURROGATE = regex.compile(r"\p{Surrogate}")


def sentence_starts(lowered: str, code: str) -> set[int]:
    """The offsets at which the sentences of a text in lower case start, in the language `code`."""
    # Some languages' rules want a capital after the stop, so every word gets one.
    titled = _SURROGATE.sub(" ", _INITIAL.sub(lambda letter: letter[0].upper()[0], lowered))
    codes = _RULES_OF_MIXED if code in _MIXED else (code,)
    starts = set.intersection(*(_starts(titled, each) for each in codes))
    if code == "zh" or code in _MIXED:
        starts |= {mark.end() for mark in _CHINESE_END.finditer(lowered)}
    if false_ends := _false_ends(code):
        for found in false_ends.finditer(lowered):
            starts.difference_update(range(found.end("mark"), found.end() + 1))
    return starts


def _starts(text: str, code: str) -> set[int]:
    return {each["start_index"] for each in sentencex.get_sentence_boundaries(code, text)}


@cache
def _false_ends(code: str) -> "regex.Pattern[str] | None":
    """A pattern for the marks that end no sentence, with the spaces after them."""
    own = [each for lang, each in _FALSE_ENDS.items() if code == lang or code in _MIXED]
    return regex.compile(rf"(?P<mark>{'|'.join(own)})\s*", regex.VERBOSE) if own else None
