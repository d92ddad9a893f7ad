"""Lengths of time."""

from fractions import Fraction
from typing import NamedTuple

from spanlore.typeset.exact.numbers import Number, plain, read_integer, read_number
from spanlore.typeset.exact.reading import Found, Reading

_PERIODS = ("year", "month", "week", "day", "hour", "minute", "second")
_SMALLER = {
    "year": ("month", 12),
    "week": ("day", 7),
    "day": ("hour", 24),
    "hour": ("minute", 60),
    "minute": ("second", 60),
}


class Duration(NamedTuple):
    """A count of each period, from the longest to the shortest."""

    end: int
    counts: dict[str, Fraction]


def read_duration(text: Reading, at: int) -> Found | None:
    """A duration, with its value in ISO 8601."""
    duration = read_periods(text, at)
    if not duration or not _is_meant(text, at, duration):
        return None
    return Found(duration.end, "duration", _iso(duration.counts))


def read_periods(text: Reading, at: int) -> Duration | None:
    """Counts of ever shorter periods, as in "an hour and 20 minutes"."""
    language = text.language
    counts: dict[str, Fraction] = {}
    end, start, last = at, at, -1
    while (part := _read_part(text, start)) and _PERIODS.index(part[1]) > last:
        (end, count, _), period = part
        counts[period], last = count, _PERIODS.index(period)
        start = language.and_.skip(text, end + (text.word(end) == ","))
    if list(counts) == ["hour"] and (minutes := read_integer(text, end, 0, 59)):
        is_minutes = text.is_glued(end) or text.is_clause_end(minutes[0])
        if is_minutes and (minutes[1] >= 10 or text.word(end).startswith("0")):  # As in "1h30".
            end, counts["minute"] = minutes[0], Fraction(minutes[1])
            end += text.word(end) == "m" and text.is_glued(end)
    seconds = read_integer(text, end, 0, 59) if list(counts)[-1:] == ["minute"] else None
    if seconds and text.word(seconds[0]) == "s":  # Anywhere else, "80s" is a decade.
        end, counts["second"] = seconds[0] + 1, Fraction(seconds[1])
    return Duration(end, _whole(counts)) if counts else None


def _read_part(text: Reading, at: int) -> tuple[Number, str] | None:
    language = text.language
    number = read_number(text, at)
    if not number and (article := language.article.at(text, at)):
        number = Number(article[0], Fraction(1), True)
    if not number:
        return None
    start = number.end + (text.word(number.end) == "-" and text.is_glued(number.end))
    period = language.periods.at(text, start)
    if not period or language.idioms.at(text, start):
        return None
    end, count = period[0], number.value
    half = language.and_a_half.at(text, end)
    if half and not language.periods.at(text, half[0]):
        end, count = half[0], count + Fraction(1, 2)
    if period[1] == "year" and count >= 1000 and text.word(start) in ("年", "року", "рік", "साल"):
        return None  # This names a year.
    return number._replace(end=end, value=count), period[1]


def _is_meant(text: Reading, at: int, duration: Duration) -> bool:
    """Leave out "twice a week", "a second chance", and "14h" where it may be a time of day."""
    language = text.language
    if language.lasting.before(text, at) or language.shift_before.before(text, at):
        return True
    article = language.article.at(text, at)
    if article and duration.end == article[0] + 1:
        is_rate = text.word(at - 1) in ("once", "twice", "times", "dollars", "miles")
        return "hour" in duration.counts and not is_rate and not text.word(at - 1)[-1:].isdigit()
    return not (text.word(at + 1) == "h" and language.hour_mark.at(text, at + 1))


def _whole(counts: dict[str, Fraction]) -> dict[str, Fraction]:
    """Turn half an hour into 30 minutes, and weeks beside other periods into days."""
    counts = dict(counts)
    for period, (smaller, size) in _SMALLER.items():
        count = counts.get(period, Fraction(0))
        is_mixed = period == "week" and (len(counts) > 1 or count % 1)
        if moved := count if is_mixed else count % 1:
            counts[period] -= moved
            counts[smaller] = counts.get(smaller, 0) + moved * size
    return {period: counts[period] for period in _PERIODS if counts.get(period)} or counts


def _iso(counts: dict[str, Fraction]) -> str:
    def written(periods: tuple[str, ...]) -> str:
        return "".join(f"{_decimal(counts[p])}{p[0].upper()}" for p in periods if p in counts)

    days, hours = written(_PERIODS[:4]), written(_PERIODS[4:])
    return f"P{days}T{hours}" if hours else f"P{days}"


def _decimal(count: Fraction) -> str:
    return str(count) if count.denominator == 1 else f"{plain(count):.9f}".rstrip("0").rstrip(".")
