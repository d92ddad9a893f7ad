"""Times of day."""

from typing import NamedTuple

import regex

from spanlore.typeset.exact.numbers import read_integer
from spanlore.typeset.exact.reading import Found, Reading

_DIGITAL = regex.compile(r"([01]?\d|2[0-4])([:.])([0-5]\d)(?::([0-5]\d))?(?!:\d)")
_REACH = 3  # How many tokens may lie between a time and a word such as "tonight".
_DAY = 24 * 60


class _Clock(NamedTuple):
    """`minutes` is negative in "quarter to". `is_marked` means that it can only be a time."""

    end: int
    hour: int
    minutes: int = 0
    seconds: str = ""
    is_marked: bool = False
    is_bare: bool = False


def read_time(text: Reading, at: int) -> Found | None:
    """A time such as "7pm", "19:30", "half past seven" or "noon"."""
    language = text.language
    # Chinese, Hindi and Bengali put the part of the day first.
    leading = language.day_parts.at(text, at) if language.code in ("bn", "hi", "zh") else None
    clock = _read_clock(text, leading[0] if leading else at)
    if not clock:
        return None
    end, part = clock.end, leading[1] if leading else None
    if trailing := language.meridiems.at(text, end):
        end, part = trailing
    elif not leading and not clock.is_marked and not _is_cued(text, at, clock):
        return None
    elif language.hour_mark.before(text, end) and language.of.at(text, end):
        return None  # "À 2 heures de paris" is a duration.
    is_24_hour = text.word(at).startswith("0") and not part
    part = part or (
        None if is_24_hour else _part_nearby(text, at, end) or _part_of_end(text, at, clock)
    )
    if clock.is_bare and not part and not (language.has_bare_hours and _stops(text, end)):
        return None
    if part == "am" and trailing and clock.hour > 12:
        return None
    hour, minute = divmod((_on_24_hours(clock.hour, part) * 60 + clock.minutes) % _DAY, 60)
    return Found(end, "time", f"{hour:02}:{minute:02}{clock.seconds}")


def _read_clock(text: Reading, at: int) -> _Clock | None:
    language = text.language
    offset = language.before_hour.at(text, at) or _read_minutes_first(text, at)
    clock = _read_hour(text, offset[0] if offset else at)
    if clock and offset:
        is_idiom = not text.word(at).isdigit() and offset[0] > at + 1 and offset[1] % 15 == 0
        return clock._replace(
            minutes=clock.minutes + offset[1], is_marked=clock.is_marked or is_idiom, is_bare=False
        )
    return clock


def _read_minutes_first(text: Reading, at: int) -> tuple[int, int] | None:
    """The start of "ten past seven". Without "at", "10 to 7" is a range."""
    language = text.language
    minutes = read_integer(text, at, 1, 29)
    if not minutes:
        return None
    start = language.minute_mark.skip(text, minutes[0])
    link = language.minutes_first.at(text, start)
    if not link or (link[1] < 0 and start == minutes[0] and not language.at.before(text, at)):
        return None
    half = language.before_hour.at(text, link[0]) or (link[0], 0)  # As in "fünf vor halb acht".
    return half[0], minutes[1] * link[1] + half[1]


def _read_hour(text: Reading, at: int) -> _Clock | None:
    language = text.language
    if named := language.named_times.at(text, at):
        # The hour is past 12 so that no part of the day moves it.
        clock = _Clock(named[0], named[1] + 24)
        return _with_minutes(text, clock) if text.language.code != "en" else clock
    if digital := text.match(_DIGITAL, at):
        hour, mark, minutes, seconds = digital[1].groups("")
        end = language.oclock.skip(text, digital[0])
        is_usual = mark == ":" and (hour[0] == "0" or bool(seconds) or int(minutes) % 15 == 0)
        is_marked = is_usual or end > digital[0]
        end = language.hour_mark.skip(text, end)
        seconds = seconds and f":{seconds}"
        return _Clock(
            end, int(hour), int(minutes), seconds, is_marked, mark == "." and not is_marked
        )
    if not (whole := read_integer(text, at, 0, 24)):
        return None
    end = language.oclock.skip(text, whole[0])
    # In Chinese, 一点 is also "a little".
    is_marked = end > whole[0] and text.word(at) != "一"
    end = language.hour_mark.skip(text, end)
    return _with_minutes(text, _Clock(end, whole[1], is_marked=is_marked, is_bare=end == whole[0]))


def _with_minutes(text: Reading, clock: _Clock) -> _Clock:
    """Take in the rest of "7 uhr 30", "seven thirty" or "las siete menos cuarto"."""
    language = text.language
    if offset := language.after_hour.at(text, clock.end):
        end = language.oclock.skip(text, offset[0])
        return clock._replace(end=end, minutes=offset[1], is_bare=False)
    start, sign = language.minutes_last.at(text, clock.end) or (clock.end, 0)
    minutes = read_integer(text, start, 0, 59)
    if not minutes:
        return clock
    end = language.minute_mark.skip(text, minutes[0])
    is_padded = minutes[1] >= 10 or text.word(start).startswith("0")
    is_count = language.months.at(text, end) or language.periods.at(text, end)
    if is_count or not (sign or is_padded or end > minutes[0]):
        return clock
    is_spelt = not text.word(clock.end - 1).isdigit() and not text.word(start).isdigit()
    is_plain = not sign and clock.is_bare and not is_spelt
    if is_plain and not (minutes[1] > 12 or text.word(start).startswith("0")):
        return clock  # "For 2 10 pm" has a count and an hour.
    is_bare = clock.is_bare and not (sign or (is_spelt and minutes[1] % 15 == 0))
    return clock._replace(end=end, minutes=minutes[1] * (sign or 1), is_bare=is_bare)


def _is_cued(text: Reading, at: int, clock: _Clock) -> bool:
    """Whether the words around it make a time of what may be a count, a ratio or a duration."""
    language = text.language
    if language.at.before(text, at) or at == text.date_end:
        return True
    if clock.is_bare:
        return False
    is_duration = language.lasting.before(text, at) and ":" not in text.words[at : clock.end]
    is_cued = language.around.before(text, at) or language.relative.at(text, clock.end)
    return bool(is_cued) and (not is_duration or clock.hour >= 24)


def _stops(text: Reading, at: int) -> bool:
    """Whether a number is followed by nothing that it could count."""
    language = text.language
    at = language.on.skip(text, at)
    is_date = language.relative.at(text, at) or language.weekdays.at(text, at)
    return bool(is_date) or text.is_clause_end(at)


def _part_nearby(text: Reading, start: int, end: int) -> str | None:
    """The part of the day in "tonight at 7", "7 tomorrow evening" or "7:30 to 9 pm"."""
    language = text.language
    for step in range(_REACH + 1):
        before = language.day_parts.before(text, start - step)
        if found := language.day_parts.at(text, end + step) or before:
            between = range(start - step, start) if found is before else range(end, end + step)
            if not any(text.word(at)[:1].isdigit() for at in between):
                return found[1]
    if (to := language.to.at(text, end)) and (last := _read_hour(text, to[0])):
        first, meridiem = _read_hour(text, start), language.meridiems.at(text, last.end)
        if first and meridiem and first.hour % 12 <= last.hour % 12:
            return meridiem[1]
    return None


def _part_of_end(text: Reading, at: int, clock: _Clock) -> str | None:
    """A range such as "9:00 to 5:30" ends in the afternoon."""
    first, to = text.last_time, text.language.to.before(text, at)
    if not first or not to or to[0] != first.end:
        return None
    return "pm" if clock.hour < int(first.value[:2]) <= clock.hour + 12 else None


def _on_24_hours(hour: int, part: str | None) -> int:
    if not part or hour > 12 or hour == 0:
        return hour
    if part == "night":
        return hour + 12 if 6 <= hour < 12 else hour % 12
    if part == "midday":
        return hour if hour >= 10 else hour + 12
    return hour % 12 + (12 if part == "pm" else 0)
