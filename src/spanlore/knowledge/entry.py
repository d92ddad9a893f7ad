"""An entry of the knowledge base, and the names that it goes by."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

ANY_LANGUAGE = "und"
MAX_NAME = 500
MAX_DESCRIPTION = 100_000

_QUALIFIED = re.compile(r"(.*\S)\s*[(（]([^()（）]+)[)）]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,10}){0,3}")


class How(IntEnum):
    """How a name belongs to an entry, the surest way first."""

    TITLE = 0
    SHORT_TITLE = 1
    ALIAS = 2
    OTHER_LANGUAGE = 3
    BARE_NAME = 4


@dataclass(frozen=True, slots=True)
class Entry:
    """`titles` has the title in other languages, and `infobox` the labels of filled fields.

    A bare name is a line of a list of names. Until it is stored, an entry may have no `id`.
    """

    title: str
    lang: str = ANY_LANGUAGE
    id: str | None = None
    kind: str = ""
    text: str = ""
    aliases: Sequence[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    links: Sequence[str] = ()
    infobox: Sequence[str] = ()
    is_bare: bool = False

    @property
    def is_described(self) -> bool:
        return bool(self.text or self.kind)

    def details(self) -> dict[str, Any]:
        """The fields after id, title and language that are not empty."""
        names = ("kind", "text", "aliases", "titles", "links", "infobox")
        return {name: value for name in names if (value := getattr(self, name))}

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "title": self.title, "lang": self.lang} | self.details()

    def names(self) -> Iterator[tuple[str, How]]:
        """Its names, the surest first. Some may be the same."""
        yield self.title, How.BARE_NAME if self.is_bare else How.TITLE
        if (short := split_title(self.title)[0]) != self.title:
            yield short, How.BARE_NAME if self.is_bare else How.SHORT_TITLE
        for others, how in ((self.aliases, How.ALIAS), (self.titles.values(), How.OTHER_LANGUAGE)):
            for name in others:
                yield name, how
                if (short := split_title(name)[0]) != name:
                    yield short, how


def split_title(title: str) -> tuple[str, str]:
    """`Mercury (planet)` is `Mercury` with the qualifier `planet`. `Yahoo!` is also `Yahoo`."""
    if title.endswith((")", "）")) and (match := _QUALIFIED.fullmatch(title)):
        return match[1], match[2]
    return title.rstrip("!? ") or title, ""


def language_code(value: str) -> str:
    """`EN` and `pt_BR` as `en` and `pt-br`. Raises `ValueError` for what is no code."""
    code = value.strip().lower().replace("_", "-")
    code = "en" if code == "simple" else code
    if not _LANGUAGE.fullmatch(code):
        raise ValueError(f"{value[:40]!r} is no language code such as en or zh")
    return code
