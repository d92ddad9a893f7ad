"""A template as it was called, and the marks that stand in text until it is tidied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

# XML cannot hold these characters, so no page has them.
GAP = "\x00"  # Where something was left out.
LINK_START, LINK_END = "\x01", "\x02"  # Around the title that the next words link to.
LINK = re.compile(f"{LINK_START}([^{LINK_START}{LINK_END}]*){LINK_END}")


@dataclass(frozen=True)
class Template:
    """`name` is in lower case. The values are text already."""

    name: str
    values: Sequence[str]
    named: dict[str, str]

    @classmethod
    def from_parts(cls, parts: Sequence[tuple[str | None, str]]) -> Self:
        name, colon, first = parts[0][1].partition(":")
        name = " ".join(name.replace("_", " ").lower().split())
        values = [value.strip() for key, value in parts[1:] if key is None or key.isdecimal()]
        named = {key: value.strip() for key, value in parts[1:] if key and not key.isdecimal()}
        if colon and name in ("formatnum", "lc", "uc", "lcfirst", "ucfirst"):
            return cls(name, [first.strip(), *values], named)
        return cls(f"{name}:{first.strip().lower()}" if colon else name, values, named)

    def value(self, position: int) -> str:
        """The value at a position from 1, or else nothing."""
        return self.values[position - 1] if position <= len(self.values) else ""

    def field(self, *names: str) -> str:
        """The first of the named fields that is filled."""
        return next((value for name in names if (value := self.named.get(name))), "")
