"""What every rule is given, and what it answers."""

import datetime
from bisect import bisect_left
from typing import Any, NamedTuple

import regex

from spanlore.typeset.exact.cldr import conventions_of
from spanlore.typeset.exact.language import language_of
from spanlore.typeset.exact.tokens import Tokens


class Found(NamedTuple):
    """A match that ends before token `end`. One without a label only hides its tokens."""

    end: int
    label: str = ""
    value: Any = None


class Reading(Tokens):
    """A text with all that decides what it means."""

    def __init__(self, text: str, lang: str, today: datetime.date, region: str | None) -> None:
        super().__init__(text)
        self.language = language_of(lang)
        self.conventions = conventions_of(lang, region)
        self.today = datetime.date(today.year, today.month, today.day)
        self.date_end = -1  # Where the latest date ended: a time often follows one.
        self.last_time: Found | None = None

    def match(self, pattern: regex.Pattern[str], at: int) -> tuple[int, regex.Match[str]] | None:
        """Match characters from a token's start to a token's end, and say which token is next."""
        match = pattern.match(self.folded, self.starts[at]) if self.word(at) else None
        if not match:
            return None
        last = bisect_left(self.ends, match.end())
        return (last + 1, match) if self.ends[last] == match.end() else None
