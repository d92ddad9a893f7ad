"""Dates that count from today: "tomorrow", "next friday" and "in three weeks"."""

import calendar
import datetime
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from spanlore.typeset.exact.calendar_dates import (
    date_or_none,
    read_day,
    read_numeric_date,
    read_written_date,
)
from spanlore.typeset.exact.durations import read_periods
from spanlore.typeset.exact.reading import Found, Reading


def read_named_date(text: Reading, at: int) -> Found | None:
    """A date such as "tomorrow", "next month" or "last may"."""
    language, today = text.language, text.today
    if relative := language.relative.at(text, at):
        end, (period, offset) = relative[0], relative[1].split()
        if offset == "?":  # Hindi has one word for yesterday and tomorrow.
            return Found(end, "date")
        is_of_other = language.of.at(text, end) or language.the.before(text, at)
        if period != "day" and language.code == "en" and is_of_other:
            return None  # "The last week of june" does not count from today.
        date = _shifted(today, {period: Fraction(offset)}, 1)
        return Found(end, "date", _written(date, period)) if date else None
    which = language.which_before.at(text, at)
    month = which and which[1] and language.months.at(text, which[0])
    if which and month and not read_day(text, month[0]):
        is_this_year = (month[1] - today.month) * which[1] > 0
        year = today.year + (0 if is_this_year else which[1])
        return Found(month[0], "date", f"{year}-{month[1]:02}")
    return None


def read_weekday(text: Reading, at: int) -> Found | None:
    """A day of the week, with the words that say which."""
    language, today = text.language, text.today
    which = language.which_before.at(text, at)
    start, week = which[0] if which else at, None
    if not language.weekdays.at(text, start) and (week := _read_week(text, at)):
        which, start = week, language.on.skip(text, week[0])
    weekday = language.weekdays.at(text, start)
    if not weekday:
        return None
    end, day = weekday
    if dated := _read_date_after(text, end, day):
        return dated
    if not which:
        week = _read_week(text, language.of.skip(text, end))
        which = week or language.which_after.at(text, end)
        end = which[0] if which else end
    is_cued = which or language.on.before(text, at)
    is_nth = language.ordinals.before(text, at) or (
        language.months.at(text, language.during.skip(text, language.of.skip(text, end)))
    )
    is_other = is_nth or text.word(end) == "'" or language.idioms.at(text, end)
    if is_other or (language.doubtful.at(text, start) and not is_cued):
        return Found(end)
    offset = which[1] if which else -1 if language.since.before(text, at) else 0
    ahead = day - today.weekday()
    if week or (which and offset in language.by_calendar_week):
        ahead += 7 * offset
    elif offset:
        ahead = ((ahead * offset) % 7 or 7) * offset
    else:
        ahead %= 7
    date = _shifted(today, {"day": Fraction(ahead)}, 1)
    return Found(end, "date", str(date)) if date else None


def _read_week(text: Reading, at: int) -> tuple[int, int] | None:
    found = text.language.relative.at(text, at)
    is_week = found and found[1].startswith("week")
    return (found[0], int(found[1].split()[1])) if found and is_week else None


def _read_date_after(text: Reading, at: int, weekday: int) -> Found | None:
    """The rest of "monday, 9 march" or "friday the 13th". It has no value if the two disagree."""
    language, today = text.language, text.today
    start = language.the.skip(text, at + (text.word(at) in (",", ".")))
    found = read_numeric_date(text, start) or read_written_date(text, start)
    if found and found.value and len(found.value) == len("2026-03-09"):
        date = datetime.date.fromisoformat(found.value)
        has_year = str(date.year) in text.words[start : found.end]
        choices = [date, None if has_year else date_or_none(date.year - 1, date.month, date.day)]
        end = found.end
    elif found:
        return None if found.value else found
    elif (day := read_day(text, start)) and language.the.before(text, start):
        month = today.month + (day[1] < today.day)
        choices = [date_or_none(today.year + month // 13, (month - 1) % 12 + 1, day[1])]
        end = day[0]
    else:
        return None
    agreed = (str(each) for each in choices if each and each.weekday() == weekday)
    return Found(end, "date", next(agreed, None))


def read_shifted_date(text: Reading, at: int) -> Found | None:
    """A date such as "in 3 days", "two years ago" or "a week from friday"."""
    language, origin = text.language, text.today
    before = language.shift_before.at(text, at)
    duration = read_periods(text, before[0] if before else at)
    if not duration:
        return None
    end, sign = duration.end, before[1] if before else 0
    link = language.shift_from.at(text, end)
    rules = (read_named_date, read_weekday, read_numeric_date, read_written_date)
    other = link and next(filter(None, (rule(text, link[0]) for rule in rules)), None)
    if link and other and other.value and len(other.value) == len("2026-03-09"):
        if language.lasting.before(text, at):
            return None  # "For a week from friday" starts on Friday.
        end, sign, origin = other.end, link[1], datetime.date.fromisoformat(other.value)
    elif after := language.shift_after.at(text, end):
        end, sign = after
    date = _shifted(origin, duration.counts, sign) if sign else None
    return Found(end, "date", str(date)) if date else None


def _shifted(
    date: datetime.date, counts: Mapping[str, Fraction], sign: int
) -> datetime.date | None:
    """Hours would need the time of day, and half a month has no one length."""
    if counts.keys() - {"year", "month", "week", "day"} or any(n % 1 for n in counts.values()):
        return None
    months = int(12 * counts.get("year", 0) + counts.get("month", 0)) * sign
    days = int(7 * counts.get("week", 0) + counts.get("day", 0)) * sign
    year, month = divmod(date.year * 12 + date.month - 1 + months, 12)
    with suppress(ValueError, OverflowError):
        day = min(date.day, calendar.monthrange(year, month + 1)[1])
        return datetime.date(year, month + 1, day) + datetime.timedelta(days)
    return None


def _written(date: datetime.date, period: str) -> str:
    if period == "week":
        year, week, _ = date.isocalendar()
        return f"{year}-W{week:02}"
    return str(date)[: {"year": 4, "month": 7, "day": 10}[period]]
