"""An entity's `entry` in a labelled file: as `tag` writes it, or as short as a title or an id."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from spanlore.text.document import Link

_ITEM = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/\w+/)?(Q[1-9]\d*)", re.IGNORECASE)
_ARTICLE = re.compile(r"https?://[\w.-]+\.wikipedia\.org/wiki/([^#?]+).*")
_NO_ENTRY = ("", "NIL", "--NME--")  # The last two are what linking data sets write.


def read_link(entry: object) -> Link | None:
    """A bare string may be an id or a title, so it is kept as both."""
    if isinstance(entry, Mapping):
        return _of_fields(entry)
    name = _text(entry).strip()
    if name in _NO_ENTRY:
        return None
    if article := _ARTICLE.fullmatch(name):
        return Link("", unquote(article[1]).replace("_", " "), "")
    return Link(name, name, "", wikidata=_item(name))


def says_no_entry(entry: object) -> bool:
    """Whether the value means that there is no entry, as opposed to one that cannot be read."""
    return entry is None or (isinstance(entry, str) and entry.strip() in _NO_ENTRY)


def _of_fields(fields: Mapping[str, Any]) -> Link | None:
    identifier, title, lang, kind, wikidata = (
        _text(fields.get(key)) for key in ("id", "title", "lang", "kind", "wikidata")
    )
    # Beside a language, an id is a knowledge base's own, even if it looks like Wikidata's.
    wikidata = _item(wikidata) or wikidata or ("" if lang else _item(identifier))
    score = given if isinstance(given := fields.get("score"), float) else None
    is_named = identifier or title or wikidata
    return Link(identifier, title, lang, kind, wikidata, score) if is_named else None


def _text(value: object) -> str:
    """An id may be a number, which pandas turns into a float if its column has gaps."""
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return value if isinstance(value, str) else ""


def _item(name: str) -> str:
    match = _ITEM.fullmatch(name.strip())
    return match[1].upper() if match else ""
