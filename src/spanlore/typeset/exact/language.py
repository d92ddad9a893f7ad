"""A language's vocabulary: CLDR's names, and the everyday words in `words/`."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Any, TypeVar

from anyascii import anyascii

from spanlore.typeset.exact import cldr
from spanlore.typeset.exact.tokens import Lexicon

LANGUAGES = ("bn", "de", "en", "es", "fa", "fr", "hi", "it", "pt", "sv", "uk", "zh")
_OFTEN_UNACCENTED = ("es", "fr", "it", "pt")

Meaning = TypeVar("Meaning")


class Language:
    """The phrases that the rules look up. `words/common.toml` explains each table."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._files = common, own = _read("common"), _read(code)
        self._ignored = {*common["ignored"].split("|"), *own.get("ignored", "").split("|")}
        self.by_calendar_week: list[int] = own.get("by_calendar_week", [])
        self.has_bare_hours: bool = own.get("has_bare_hours", False)

        self.cardinals = self._table("cardinals", int, cldr.cardinals(code))
        self.ordinals = self._table("ordinals", int, cldr.ordinals(code))
        self.scales = self._table("scales", int)
        self.fractions = self._table("fractions", str)
        self.and_, self.point = self._list("and"), self._list("point")
        self.and_a_half, self.article = self._list("and_a_half"), self._list("article")
        self.of, self.the, self.to = self._list("of"), self._list("the"), self._list("to")
        self.minus, self.idioms = self._list("minus"), self._list("idioms")
        self.spoilers, self.doubtful = self._list("spoilers"), self._list("doubtful")

        self.units = self._table("units", str, cldr.unit_names(code, common["measures"]))
        self.currencies = self._table(
            "currencies", str, cldr.currency_names(code, common["currency_codes"].split())
        )
        self.cents, self.percent_first = self._list("cents"), self._list("percent_first")
        self.periods = self._table("periods", str, cldr.unit_names(code, common["durations"]))
        self.lasting = self._list("lasting")
        self.shift_before = self._table("shift_before", int)
        self.shift_after = self._table("shift_after", int)
        self.shift_from = self._table("shift_from", int)

        self.months = self._table("months", int, cldr.month_names(code))
        self.weekdays = self._table("weekdays", int, cldr.weekday_names(code))
        self.relative = self._table("relative", str, cldr.relative_names(code))
        self.which_before = self._table("which_before", int)
        self.which_after = self._table("which_after", int)
        self.on, self.during, self.since = map(self._list, ("on", "during", "since"))
        self.day_mark, self.year_mark = self._list("day_mark"), self._list("year_mark")

        self.at, self.around, self.oclock = map(self._list, ("at", "around", "oclock"))
        self.hour_mark, self.minute_mark = self._list("hour_mark"), self._list("minute_mark")
        self.meridiems = self._table("meridiems", str)
        self.day_parts = self._table("day_parts", str)
        self.named_times = self._table("named_times", int)
        self.before_hour = self._table("before_hour", int)
        self.after_hour = self._table("after_hour", int)
        self.minutes_first = self._table("minutes_first", int)
        self.minutes_last = self._table("minutes_last", int)

        lexicons = [each for each in vars(self).values() if isinstance(each, Lexicon)]
        self.first_words = {word for lexicon in lexicons for word in lexicon.first_words}

    def _list(self, name: str) -> Lexicon[bool]:
        phrases = "|".join(file.get(name, "") for file in self._files).split("|")
        return Lexicon((form, True) for phrase in phrases for form in self._forms(phrase))

    def _table(
        self, name: str, meaning: type[Meaning], standard: Mapping[str, Meaning] | None = None
    ) -> Lexicon[Meaning]:
        parse: Any = meaning
        pairs = [pair for pair in (standard or {}).items() if pair[0] not in self._ignored]
        for file in self._files:
            for key, phrases in file.get(name, {}).items():
                pairs += [(phrase, parse(key)) for phrase in phrases.split("|")]
        return Lexicon((form, value) for phrase, value in pairs for form in self._forms(phrase))

    def _forms(self, phrase: str) -> Iterator[str]:
        yield phrase
        if self.code in _OFTEN_UNACCENTED and len(phrase) > 3 and phrase[0].isalpha():
            yield anyascii(phrase)


@lru_cache(len(LANGUAGES))
def language_of(code: str) -> Language:
    """The vocabulary of one of `LANGUAGES`, built on first use."""
    return Language(code)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text("utf-8"))
