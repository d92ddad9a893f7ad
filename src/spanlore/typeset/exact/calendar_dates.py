"""Dates that name their month or year: "march 3rd", "03/04/2026" and "in 1999"."""

import datetime
from contextlib import suppress

import regex

from spanlore.typeset.exact.numbers import read_integer, read_words
from spanlore.typeset.exact.reading import Found, Reading

_YEAR_FIRST = regex.compile(
    r"((?:19|20)\d\d)([-/.])(\d\d?)\2(\d\d?)"
    r"([Tt](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?:[Zz]|[+-]\d\d:\d\d)?)?(?![-/]\d)"
)
_YEAR_LAST = regex.compile(r"(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d|\d\d)(?![-/]\d)")
_YEAR = regex.compile(r"1[5-9]\d\d|20\d\d")


def read_numeric_date(text: Reading, at: int) -> Found | None:
    """A date in digits. It has no value if only the region could tell day from month."""
    if found := text.match(_YEAR_FIRST, at):
        year, _, month, day, clock = found[1].groups("")
        date = date_or_none(int(year), int(month), int(day))
        return Found(found[0], "date", f"{date}{clock.upper()}") if date else None
    if not (found := text.match(_YEAR_LAST, at)):
        return None
    first, mark, second, year = found[1].groups()
    if len(year) == 2 and mark != "/" and not text.language.on.before(text, at):
        return None  # More often a version or a part number.
    full_year = int(year) if len(year) == 4 else _with_century(text, year)
    day_first = date_or_none(full_year, int(second), int(first))
    month_first = date_or_none(full_year, int(first), int(second))
    date = day_first or month_first
    if day_first and month_first and day_first != month_first:
        if text.conventions.is_day_first is None:
            return Found(found[0], "date")
        date = day_first if text.conventions.is_day_first else month_first
    return Found(found[0], "date", str(date)) if date else None


def read_written_date(text: Reading, at: int) -> Found | None:
    """A day of a named month, a month, or a year."""
    language = text.language
    leading = _read_year(text, at)
    if (
        leading
        and _is_year_first(text, at, leading[0])
        and (month := _read_month(text, leading[0]))
    ):
        day = read_day(text, month[0])
        return _dated(text, at, (day or month)[0], leading[1], month[1], day and day[1])
    if parts := _read_day_and_month(text, at):
        end, month_number, day_number = parts
        end, year = _read_year_after(text, end) or _read_short_year(text, at, end) or (end, 0)
        year = year or _year_of_range(text, end, month_number)
        if not year and (language.year_mark.before(text, at) or _is_doubtful(text, at, end)):
            return None
        return _dated(text, at, end, year, month_number, day_number)
    if month := _read_month(text, at):
        if after := _read_year_after(text, month[0]):
            return _dated(text, at, after[0], after[1], month[1], None)
        is_cued = language.during.before(text, at) or language.since.before(text, at)
        is_part = language.of.at(text, month[0]) or read_integer(text, month[0], 32, 99)
        if (is_cued or language.code == "zh") and not is_part:
            return _dated(text, at, month[0], 0, month[1], None)
    if leading and _YEAR.fullmatch(text.word(at)):
        is_cued = language.during.before(text, at) or language.since.before(text, at)
        if leading[0] > at + 1 or (is_cued and leading[1] >= 1900):
            return Found(leading[0], "date", str(leading[1]))
    return None


def read_day(text: Reading, at: int) -> tuple[int, int] | None:
    """The end and number of "3", "3rd", "third" or "3日"."""
    language = text.language
    day = language.ordinals.at(text, at) or read_integer(text, at, 1, 31)
    if not day:
        return None
    end = language.day_mark.skip(text, day[0]) if text.is_glued(day[0]) else day[0]
    if text.word(end - 1) == "." and not _read_month(text, end):
        end = day[0]
    is_other = language.units.at(text, end) and text.is_glued(end)
    is_hour = text.word(end) == ":" or language.oclock.at(text, end)
    has_meridiem = end == day[0] and language.meridiems.at(text, end)
    return None if is_other or is_hour or has_meridiem else (end, day[1])


def _read_month(text: Reading, at: int) -> tuple[int, int] | None:
    """The stop of an abbreviation is taken in if a number follows it."""
    month = text.language.months.at(text, at)
    if month and text.word(month[0]) == "." and len(text.word(at)) <= 4:
        after = text.language.the.skip(text, month[0] + 1)
        if text.word(after).isdigit() or text.language.ordinals.at(text, after):
            return month[0] + 1, month[1]
    return month


def _read_day_and_month(text: Reading, at: int) -> tuple[int, int, int] | None:
    language = text.language
    if month := _read_month(text, at):
        if language.code not in ("en", "zh"):
            return None
        day = read_day(text, language.the.skip(text, _after_hyphen(text, month[0])))
        is_count = day and language.periods.at(text, day[0])
        return (day[0], month[1], day[1]) if day and not is_count else None
    day = read_day(text, at)
    if not day or language.code == "zh":
        return None
    start = language.of.skip(text, _after_hyphen(text, day[0]))
    month = _read_month(text, start)
    if not month:
        return None
    # In "table for 2 march 5th", the day is the later number.
    later = language.code == "en" and start == day[0] and _read_day_and_month(text, start)
    if later and (text.word(at - 1) in ("for", "of") or not text.word(later[0] - 1).isdigit()):
        return None
    return month[0], month[1], day[1]


def _after_hyphen(text: Reading, at: int) -> int:
    return at + (text.word(at) == "-" and text.is_glued(at))


def _is_doubtful(text: Reading, start: int, end: int) -> bool:
    """Whether "may" in "may 2 people come" may be no month, for want of any other sign."""
    language = text.language
    if not any(language.doubtful.at(text, at) for at in range(start, end)):
        return False
    is_ordinal = end - start > 2 or (
        text.word(start) != "second" and language.ordinals.at(text, end - 1)
    )
    is_cued = language.on.before(text, start) or language.weekdays.before(text, start)
    return not (is_ordinal or is_cued or text.is_clause_end(end) or language.at.at(text, end))


def _is_year_first(text: Reading, start: int, end: int) -> bool:
    return text.language.code == "zh" or not _YEAR.fullmatch(text.word(start)) or end > start + 1


def _read_year(text: Reading, at: int) -> tuple[int, int] | None:
    """The end and number of "2026", "2026年" or "next year"."""
    language = text.language
    if _YEAR.fullmatch(text.word(at)):
        return language.year_mark.skip(text, at + 1), int(text.word(at))
    if (relative := language.relative.at(text, at)) and relative[1].startswith("year"):
        return relative[0], text.today.year + int(relative[1].split()[1])
    return None


def _read_year_after(text: Reading, at: int) -> tuple[int, int] | None:
    language = text.language
    start = language.of.skip(text, _after_hyphen(text, at) + (text.word(at) == ","))
    if year := _read_year(text, start):
        is_price = text.word(year[0]).isalpha() and language.currencies.at(text, year[0])
        return None if is_price else year
    if (spelt := read_words(text, start)) and 1900 <= spelt.value < 2100:
        return spelt.end, int(spelt.value)
    century = read_integer(text, start, 19, 20)
    rest = century and text.word(start).isalpha() and read_integer(text, century[0], 10, 99)
    return (rest[0], century[1] * 100 + rest[1]) if century and rest else None


def _read_short_year(text: Reading, start: int, at: int) -> tuple[int, int] | None:
    """The year of "june 3 '24", "3-jun-24" or "3 june 24"."""
    has_apostrophe = text.word(at) == "'"
    digits = at + 1 if has_apostrophe else _after_hyphen(text, at)
    word = text.word(digits)
    if not (len(word) == 2 and word.isascii() and word.isdigit()):
        return None
    is_dashed = digits > at and text.word(start + 1) == "-"
    is_last = digits == at and text.word(start).isdigit() and text.is_clause_end(digits + 1)
    is_year = has_apostrophe or is_dashed or is_last
    return (digits + 1, _with_century(text, word)) if is_year else None


def _with_century(text: Reading, year: str) -> int:
    return int(year) + (2000 if int(year) + 2000 <= text.today.year + 20 else 1900)


def _year_of_range(text: Reading, at: int, month: int) -> int:
    """The year that the start of "june 3-5, 2024" shares with its end, or 0."""
    to = text.language.to.at(text, at)
    if not to:
        return 0
    end, last_month, _ = _read_day_and_month(text, to[0]) or (0, month, 0)
    end = end or (read_day(text, to[0]) or (0, 0))[0]
    year = _read_year_after(text, end) if end else None
    return year[1] - (last_month < month) if year else 0


def _dated(text: Reading, start: int, end: int, year: int, month: int, day: int | None) -> Found:
    """With no year, the next such date is meant, or after "since" or "last" the latest."""
    today, language = text.today, text.language
    which = language.which_before.before(text, start)
    step = -1 if language.since.before(text, start) or (which and which[1] < 0) else 1
    # Eight years hold a 29 February.
    for each in [year] if year else range(today.year, today.year + 9 * step, step):
        date = date_or_none(each, month, day or 1)
        if date and (year or (date - (today if day else today.replace(day=1))).days * step >= 0):
            return Found(end, "date", str(date) if day else str(date)[:7])
    return Found(end)


def date_or_none(year: int, month: int, day: int) -> datetime.date | None:
    """The date, if there is such a day."""
    with suppress(ValueError, OverflowError):
        return datetime.date(year, month, day)
    return None
