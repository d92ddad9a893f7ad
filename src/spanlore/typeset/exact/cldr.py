"""What Unicode's CLDR knows of a language or a country, through Babel and unicode-rbnf."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import (
    get_currency_name,
    get_currency_symbol,
    get_decimal_symbol,
    get_territory_currencies,
)
from babel.units import format_unit
from unicode_rbnf import FormatPurpose, RbnfEngine

_COUNTS = (1, 2, 5, 1.5)  # Between them, these take every plural form of our languages.
_WRITTEN_AS_ONE_WORD = ("de", "it", "sv")
_NUMBER = regex.compile(r"^[\d.,٫]+")


@dataclass(frozen=True, slots=True)
class Conventions:
    """How numbers and dates are written in a place. `is_day_first` is `None` if that is open."""

    decimal_mark: str
    is_day_first: bool | None
    currency: str | None


@lru_cache(256)
def conventions_of(lang: str, region: str | None) -> Conventions:
    """The conventions of a language in a country, or of the language alone."""
    locale = Locale(lang)
    with suppress(UnknownLocaleError):
        locale = Locale(lang, region)
    pattern = locale.date_formats["short"].pattern
    is_day_first: bool | None = not pattern.startswith("M")
    if lang == "en" and not locale.territory:
        is_day_first = True if region else None
    if lang == "en" and region == "CA":  # Both orders are in use there.
        is_day_first = None
    currencies = get_territory_currencies(region) if region else []
    mark = "." if lang == "en" else get_decimal_symbol(locale)
    return Conventions(mark, is_day_first, next(iter(currencies), None))


def likeliest_region(lang: str) -> str:
    """The country in which most of a language's text is written."""
    return str(get_global("likely_subtags").get(lang, "ZZ")).rpartition("_")[2]


def cardinals(lang: str) -> dict[str, int]:
    """The spellings from which larger numbers are put together."""
    numbers = [*range(100), *range(100, 1001, 100)]
    if lang in _WRITTEN_AS_ONE_WORD:
        numbers = [*range(1000), *range(1000, 10_000, 100), *range(10_000, 100_001, 1000)]
    return _spellings(lang, numbers, FormatPurpose.CARDINAL)


def ordinals(lang: str) -> dict[str, int]:
    """The days of a month, in the languages that spell them as ordinals."""
    is_used = lang in ("de", "en", "sv")
    return _spellings(lang, range(1, 32), FormatPurpose.ORDINAL) if is_used else {}


def _spellings(lang: str, numbers: Iterable[int], purpose: FormatPurpose) -> dict[str, int]:
    if lang not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(lang)
    return {
        spelling: number
        for number in numbers
        for rules, spelling in engine.format_number(number, purpose).text_by_ruleset.items()
        if not rules.endswith(("days", "financial"))
    }


def unit_names(lang: str, units: Iterable[str]) -> dict[str, str]:
    """From each name and abbreviation to the unit's identifier, such as "kilogram"."""
    names = {}
    for unit in units:
        for count in _COUNTS:
            for length in ("short", "long"):
                written = format_unit(count, unit, length, locale=lang)
                if _NUMBER.match(written):
                    name = _NUMBER.sub("", written).strip().lower().rstrip(".")
                    names[name] = unit.partition("-")[2]
    return names


def currency_names(lang: str, codes: Iterable[str]) -> dict[str, str]:
    """From each name, code and symbol to the ISO 4217 code."""
    names: dict[str, str] = {}
    for code in codes:
        spelt = (get_currency_name(code, count, lang) for count in _COUNTS)
        symbols = (get_currency_symbol(code, each) for each in ("en", lang))
        names |= {name.lower(): code for name in (code, *spelt, *symbols)}
    return names


def month_names(lang: str) -> dict[str, int]:
    """January is 1."""
    months = Locale(lang).months
    return {
        name.lower().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in months[context][width].items()
    }


def weekday_names(lang: str) -> dict[str, int]:
    """Monday is 0. Abbreviations are left out, since most are also other words."""
    return {name.lower(): day for day, name in Locale(lang).days["format"]["wide"].items()}


def relative_names(lang: str) -> dict[str, str]:
    """From phrases such as "next week" to meanings such as "week 1"."""
    # Babel has no public accessor for these.
    fields = Locale(lang)._data["date_fields"]
    # Persian weeks, months and years are those of another calendar.
    periods = ("day",) if lang == "fa" else ("day", "week", "month", "year")
    return {
        name.lower(): f"{period} {offset}"
        for period in periods
        for offset, name in fields[period]["relative"].items()
    }
