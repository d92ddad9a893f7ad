"""A template call, and how its values read as text: names, quantities, dates and centuries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

# XML cannot hold these characters, so no page has them.
GAP = "\x00"  # Where something was left out.
LINK_START, LINK_END = "\x01", "\x02"  # Around the title that the next words link to.
LABEL_END = "\x03"  # After those words, if the reader is asked to mark them.
LINK = re.compile(f"{LINK_START}([^{LINK_START}{LINK_END}]*){LINK_END}")

_RANGES = {"to", "and", "or", "by", "x", "×", "-", "–", "to(-)", "and(-)", "+/-"}
_NUMBER = re.compile(r"[-−+]?[\d.,+/]+")
_UNITS = {"C": "°C", "F": "°F", "sqmi": "sq mi", "km2": "km²", "m2": "m²", "m3": "m³"}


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


def first(template: Template) -> str:
    return next(filter(None, template.values), "")


def last(template: Template) -> str:
    return template.values[-1] if len(template.values) > 1 else template.field("texte", "text")


def german_foreign_word(template: Template) -> str:
    """`{{enS|lake}}` and its kin name a language by its code."""
    return template.value(1)


def east_asian(template: Template) -> str:
    return template.field("c", "s", "t", "hangul", "p") or first(template)


def interlanguage_link(template: Template) -> str:
    return template.field("texte", "fr") or first(template) or template.field("trad")


def converted(template: Template) -> str:
    """The value or range with its own unit, without the conversion."""
    words, rest = list(template.values[:1]), list(template.values[1:])
    while len(rest) > 1 and rest[0] in _RANGES:
        words += rest.pop(0).removesuffix("(-)"), rest.pop(0)
    has_second_unit = len(rest) > 2 and _NUMBER.fullmatch(rest[1])  # As in 5 ft 3 in.
    return " ".join(
        [*words, *(_UNITS.get(word, word) for word in rest[: 3 if has_second_unit else 1])]
    )


def quantity(template: Template) -> str:
    power = f"×10^{template.named['e']}" if template.field("e") else ""
    unit = "".join(template.values[1:3]) or template.field("u", "ul")
    return f"{template.value(1)}{power} {'€' if template.name == 'euro' else unit}".strip()


def iso_date(template: Template) -> str:
    """Year, month and day as `1970-03-04`, which reads the same in every language."""
    if not template.value(1).isdecimal():
        return template.value(1)
    parts = template.values[: 1 if "year" in template.name else 3]
    return "-".join(part.zfill(2) for part in parts if part.isdecimal())


def day_first(template: Template) -> str:
    parts = [part for part in template.values[:3] if part]
    return ("/" if all(map(str.isdecimal, parts)) else " ").join(parts)


def chinese_life_span(template: Template) -> str:
    return f"{template.value(1)}{template.value(2)}－{template.value(3)}{template.value(4)}"


def named_ship(template: Template) -> str:
    return template.value(1) and f"{template.name.upper()} {template.value(1)}"


def french_quotation(template: Template) -> str:
    return template.value(1) and f"« {template.values[-1]} »"


def french_ordinal(template: Template) -> str:
    """`{{XIXe siècle}}` and `{{1er}}` say it in their names."""
    text = re.sub(r"^[ivxl]+", lambda numeral: numeral[0].upper(), template.name)
    return f"{re.sub(' s$', ' siècle', text)} {template.value(1)}".strip()


def century(template: Template) -> str:
    if template.name == "siglo":
        return f"siglo {template.value(1).upper()}"
    parts = [part for part in template.values if part and part not in ("e", "er", "s")]
    words = [f"{part}{'er' if part == 'I' else 'e'}" if part.isupper() else part for part in parts]
    era = " av. J.-C." if template.name.startswith("-") else ""
    span = (" et " if "2" in template.name else " ").join(words)
    return f"{span} {'siècles' if len(words) > 1 else 'siècle'}{era}"
