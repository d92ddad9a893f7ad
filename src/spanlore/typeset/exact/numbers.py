"""Numbers in digits and in words."""

from fractions import Fraction
from typing import NamedTuple

import regex

from spanlore.typeset.exact.reading import Reading

_MAX_DIGITS = 24
_MAX_WORDS = 16
_HALF = Fraction(1, 2)
_PLAIN = regex.compile(r"(0|[1-9]\d*|)(?:[.,](\d+))?")
_GROUPED = regex.compile(r"([1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_SPACED = regex.compile(r"[1-9]\d{0,2}(?:[ \xa0\u202f']\d{3}){1,5}(?:[.,]\d{1,6})?(?!\d)")
_FRACTION = regex.compile(r"(?:(\d{1,3})[ -])?([1-9]\d?)/(2|3|4|8|16|32|64)(?![\d/])")
_MEMORY_SIZES = ("128", "256", "512")


class Number(NamedTuple):
    """A number that ends before token `end`."""

    end: int
    value: Fraction
    is_spelt: bool = False


def plain(value: Fraction) -> int | float:
    """The number as JSON holds it."""
    return int(value) if value.denominator == 1 else float(value)


def read_number(text: Reading, at: int) -> Number | None:
    """An amount, such as "1,250.5", "1 1/2", "two and a half" or "3 million"."""
    language = text.language
    if fraction := language.fractions.at(text, at):
        number: Number | None = Number(fraction[0], Fraction(fraction[1]), True)
    else:
        number = read_digits(text, at) or _with_decimals(text, read_words(text, at))
    if number and (half := language.and_a_half.at(text, number.end)):
        number = number._replace(end=half[0], value=number.value + _HALF)
    elif number and (joint := language.and_.at(text, number.end)):
        end, part = language.fractions.at(text, joint[0]) or (number.end, "0")
        number = number._replace(end=end, value=number.value + Fraction(part))
    return number and _scaled(text, number)


def read_integer(text: Reading, at: int, low: int, high: int) -> tuple[int, int] | None:
    """The end and value of a small whole number: an hour, a minute or a day."""
    word = text.word(at)
    if word.isascii() and word.isdigit() and len(word) <= len(str(high)):
        found: tuple[int, int] | None = (at + 1, int(word))
    else:
        found = text.language.cardinals.at(text, at)
    return found if found and low <= found[1] <= high else None


def read_digits(text: Reading, at: int) -> Number | None:
    """A number in digits, with its separators."""
    word = text.word(at)
    if not word[-1:].isdigit() or len(word) > _MAX_DIGITS:
        return None
    if match := text.match(_FRACTION, at):
        whole, above, below = (int(each or 0) for each in match[1].groups())
        return Number(match[0], whole + Fraction(above, below)) if above < below else None
    end = at + 1
    if (match := text.match(_SPACED, at)) and _is_one_number(text, match[1][0]):
        end, word = match[0], regex.sub(r"\s", " ", match[1][0])
    value = _value(word, text.conventions.decimal_mark)
    if value is not None and text.word(end) in ("1⁄2", "1⁄4", "3⁄4"):
        end, value = end + 1, value + Fraction(text.word(end).replace("⁄", "/"))
    return None if value is None else Number(end, value)


def _is_one_number(text: Reading, written: str) -> bool:
    """Much of Europe parts thousands with a space, but "iphone 15 128 gb" has two numbers."""
    is_usual = text.conventions.decimal_mark == "," and not written.endswith(_MEMORY_SIZES)
    return is_usual or " " not in written or " 0" in written


def _value(word: str, decimal_mark: str) -> Fraction | None:
    """Only in a form like 1.234 does the language decide what the separator means."""
    simple, grouped = _PLAIN.fullmatch(word), _GROUPED.fullmatch(word)
    if grouped and not (simple and grouped[2] == decimal_mark):
        return Fraction(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return Fraction(f"{simple[1] or 0}.{simple[2] or 0}") if simple else None


def read_words(text: Reading, at: int) -> Number | None:
    """A whole number in words. Words that make no one number, as "nineteen ninety", give none."""
    language = text.language
    first = language.cardinals.at(text, at)
    if not first and (article := language.article.at(text, at)):
        first = (article[0], 1) if language.scales.at(text, article[0]) else None
    if not first:
        return None
    (end, group), total, last_scale = first, 0, 0
    for _ in range(_MAX_WORDS):
        scale = language.scales.at(text, end)
        if scale and 0 < group < scale[1] and not (last_scale and scale[1] >= last_scale):
            end, group = scale[0], group * scale[1]
            if scale[1] >= 1000:
                total, group, last_scale = total + group, 0, scale[1]
            continue
        start = language.and_.skip(text, end) if total + group >= 100 else end
        part = language.cardinals.at(text, start)
        if not part or not _can_add(total + group, part[1]):
            is_broken = scale or (part and start == end)
            return None if is_broken else Number(end, Fraction(total + group), True)
        # In Chinese, 两百五 is short for 250.
        is_last_digit = start == end and part[1] < 10 and not language.scales.at(text, part[0])
        if language.code == "zh" and is_last_digit:
            return None
        end, group = part[0], group + part[1]
    return None


def _can_add(number: int, part: int) -> bool:
    return bool(number >= 100 and part and number % 10 ** len(str(part)) == 0)


def _with_decimals(text: Reading, number: Number | None) -> Number | None:
    """Take in "point two five"."""
    point = number and text.language.point.at(text, number.end)
    if not number or not point:
        return number
    end, digits = point[0], ""
    while len(digits) < _MAX_WORDS and (part := read_integer(text, end, 0, 99)):
        end, digits = part[0], digits + str(part[1])
    return Number(end, number.value + Fraction(f"0.{digits}"), True) if digits else number


def _scaled(text: Reading, number: Number) -> Number:
    """Take in "million", unless it starts a unit, as 千 does in 千克."""
    language = text.language
    scale = language.scales.at(text, number.end)
    if not scale or language.units.at(text, number.end):
        return number
    end, value = scale[0], number.value * scale[1]
    if larger := language.scales.at(text, end):
        end, value = larger[0], value * larger[1]
    rest = read_digits(text, end)
    smaller = rest and language.scales.at(text, rest.end)
    if rest and smaller and smaller[1] < scale[1]:  # As in "2 lakh 50 thousand".
        end, value = smaller[0], value + rest.value * smaller[1]
    return number._replace(end=end, value=value)


def end_of_number(text: Reading, at: int) -> int:
    """The position after all of a number, read or not, so that its tail is not taken for one."""
    language, end = text.language, at
    number = read_number(text, at)
    if number and not number.is_spelt:
        return number.end
    while part := language.cardinals.at(text, end) or language.scales.at(text, end):
        end = part[0]
    return max(end, number.end if number else at)
