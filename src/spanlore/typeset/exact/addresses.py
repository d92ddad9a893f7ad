"""Email addresses, URLs and phone numbers."""

from collections.abc import Iterator
from functools import cache
from threading import Lock
from typing import NamedTuple

import phonenumbers
import regex
from linkify_it import LinkifyIt
from linkify_it.tlds import TLDS

from spanlore.typeset.exact.cldr import likeliest_region

_MAX_LINK = 2048
# Chinese has no spaces, so its characters end a link unless they start a part of its path.
_CHUNK = regex.compile(r"(?:[^\s\p{Han}，。；：！？、（）“”]++|(?<=[/=_])\p{Han}++)++")
_MAY_LINK = regex.compile(r"\w\.\w|://")
_MAY_DIAL = regex.compile(r"\d(?:[^\d\p{L}]{0,3}\d){6}")
_LONE_DIGIT = regex.compile(r"\b\d\b")
# Without "www" or a path, other endings are more often a file's or a missing space's.
_USUAL_ENDING = regex.compile(
    r"(?i)\.(?:com|org|net|edu|gov|info|io|ai|dev|app|co|eu|uk|de|fr|nl|ch|br|ua|cn|jp|ca|au"
    r"|(?:com?|org|gov|edu|ac)\.\w\w)$"
)
_LINKIFY_LOCK = Lock()  # A LinkifyIt keeps the state of its search.


class Address(NamedTuple):
    """A match, counted in characters."""

    start: int
    end: int
    label: str
    value: str | None


def find_links(text: str) -> Iterator[Address]:
    """Email addresses and URLs. Each word is searched alone, which keeps the time linear."""
    for chunk in _CHUNK.finditer(text) if _MAY_LINK.search(text) else ():
        if len(chunk[0]) > _MAX_LINK or not _MAY_LINK.search(chunk[0]):
            continue
        with _LINKIFY_LOCK:
            links = _linkify().match(chunk[0]) or ()
        for link in links:
            edges = chunk.start() + link.index, chunk.start() + link.last_index
            if link.schema == "mailto:":
                name, _, host = link.url[len("mailto:") :].rpartition("@")
                yield Address(*edges, "email", f"{name}@{host.lower()}")
            elif link.schema:
                yield Address(*edges, "url", link.url)
            elif link.raw.lower().startswith("www.") or _is_likely(link.raw):
                yield Address(*edges, "url", f"https://{link.raw}")


def _is_likely(bare: str) -> bool:
    return "/" in bare or bool(_USUAL_ENDING.search(bare.partition(":")[0]))


@cache
def _linkify() -> LinkifyIt:
    return LinkifyIt({"//": None}, {"fuzzy_link": True}).tlds(TLDS)


def find_phones(text: str, lang: str, region: str | None) -> Iterator[Address]:
    """Valid numbers. With no region, one that lacks its country code has no value."""
    if not _MAY_DIAL.search(text):
        return
    home = region or likeliest_region(lang)
    for match in phonenumbers.PhoneNumberMatcher(text, home, max_tries=len(text)):
        written = match.raw_string
        is_known = region or written.lstrip("([").startswith(("+", "＋"))
        if not is_known and written.isdigit():
            continue  # More often an order's number.
        if len(_LONE_DIGIT.findall(written)) > 2:
            continue  # More often the score of a match.
        value = phonenumbers.format_number(match.number, phonenumbers.PhoneNumberFormat.E164)
        yield Address(match.start, match.end, "phone", value if is_known else None)
