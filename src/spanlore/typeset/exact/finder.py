"""One pass over a text, in which the longest match at each place wins."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import phonenumbers
import regex

from spanlore.errors import SpanloreError
from spanlore.text.document import Entity
from spanlore.typeset.exact.addresses import find_links, find_phones
from spanlore.typeset.exact.amounts import read_measure, read_money
from spanlore.typeset.exact.calendar_dates import read_numeric_date, read_written_date
from spanlore.typeset.exact.durations import read_duration
from spanlore.typeset.exact.language import LANGUAGES
from spanlore.typeset.exact.numbers import end_of_number
from spanlore.typeset.exact.reading import Found, Reading
from spanlore.typeset.exact.relative_dates import read_named_date, read_shifted_date, read_weekday
from spanlore.typeset.exact.times import read_time

Rule = Callable[[Reading, int], Found | None]
Match = tuple[int, int, str, Any]  # Start, end, label and value.

_SIZE_CODE = regex.compile(r"(?i)\d\d?w(?:-\d\d| ?x? ?\d\dl)")  # Of motor oil, and of trousers.


def _read_idiom(text: Reading, at: int) -> Found | None:
    """A phrase that only looks like a value. "5g" is a network, but "5 g" is a weight."""
    if code := text.match(_SIZE_CODE, at):
        return Found(code[0])
    idiom = text.language.idioms.at(text, at)
    is_spaced_unit = text.word(at).isdigit() and len(text.word(at + 1)) == 1
    is_spaced_unit = is_spaced_unit and not text.is_glued(at + 1)
    return Found(idiom[0]) if idiom and not is_spaced_unit else None


# Of matches of one length, the earlier rule wins. A rule reads a bounded number of tokens.
_RULES: tuple[Rule, ...] = (
    _read_idiom,
    read_numeric_date,
    read_money,
    read_measure,
    read_time,
    read_written_date,
    read_weekday,
    read_named_date,
    read_duration,
)


def find(
    text: str, wanted: Collection[str], lang: str | None, today: datetime.date, region: str | None
) -> list[Entity]:
    """Types that are not wanted are matched too, so that no part of one is taken for another."""
    lang, region = _language_and_region(lang, region)
    matches: list[Match] = list(find_links(text))
    if lang in LANGUAGES:
        # If dates are not wanted, "in 3 days" still holds a duration.
        rules = (*_RULES, read_shifted_date) if "date" in wanted else _RULES
        matches += _scan(Reading(text, lang, today, region), rules)
    phones = list(find_phones(text, lang, region))
    return [
        Entity(start, end, text[start:end], label, 1.0, source="pattern", value=value)
        for start, end, label, value in _without_overlaps([*matches, *phones])
        if label in wanted
    ]


def _language_and_region(lang: str | None, region: str | None) -> tuple[str, str | None]:
    """A language such as pt-BR brings its region."""
    code, *subtags = regex.split("[-_]", lang or "en")
    known = phonenumbers.SUPPORTED_REGIONS
    if region and region.upper() not in known:
        raise SpanloreError(
            f"{region!r} is not a region. Give a country's two-letter code, such as US, GB or DE."
        )
    own = next((each for each in subtags if each.upper() in known), None)
    region = region or own
    return code.lower(), region.upper() if region else None


def _scan(text: Reading, rules: Sequence[Rule]) -> Iterator[Match]:
    at = 0
    while at < len(text.words):
        # Most words start no value, and this saves asking every rule about them.
        if text.words[at].isalpha() and text.words[at] not in text.language.first_words:
            at += 1
            continue
        found = _longest(text, at, rules) if _can_start(text, at) else None
        if not found:
            at = max(end_of_number(text, at), at + 1)
            continue
        if found.label and not text.language.spoilers.before(text, at):
            yield text.starts[at], text.ends[found.end - 1], found.label, found.value
        if found.label == "date":
            text.date_end = found.end
        if found.label == "time":
            text.last_time = found
        at = found.end


def _longest(text: Reading, at: int, rules: Sequence[Rule]) -> Found | None:
    found = (each for rule in rules if (each := rule(text, at)))
    whole = (each for each in found if not text.is_inside_word(each.end))
    return max(whole, key=lambda each: each.end, default=None)


def _can_start(text: Reading, at: int) -> bool:
    """No value starts inside a code such as "mp3", "xr-15", "#5" or "16:9"."""
    if text.is_inside_word(at):
        return False
    if not text.is_glued(at) or not text.word(at)[-1].isdigit():
        return True
    mark, before = text.word(at - 1), text.word(at - 2) if text.is_glued(at - 1) else ""
    if mark == "-":  # A range, such as "7pm-9pm", is no code.
        return not before.isalpha() or text.word(at - 3)[-1:].isdigit()
    return mark not in ("#", "_") and not (mark in (":", "/") and before[-1:].isdigit())


def _without_overlaps(matches: Iterable[Match]) -> Iterator[Match]:
    """The match that starts first wins, and then the longer one."""
    position = 0
    for match in sorted(matches, key=lambda each: (each[0], -each[1])):
        if match[0] >= position:
            position = match[1]
            yield match
