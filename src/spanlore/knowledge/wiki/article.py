"""An article's entry: its first paragraph, that paragraph's links, and its infobox."""

import re

from spanlore.knowledge.entry import Entry
from spanlore.knowledge.wiki.infobox import find_infobox, is_marked
from spanlore.knowledge.wiki.prose import paragraph_of
from spanlore.knowledge.wiki.site import Site
from spanlore.knowledge.wiki.template import Template
from spanlore.knowledge.wiki.wikitext import BrokenMarkupError, Reader

_DISAMBIGUATION = re.compile(
    r"\{\{\s*+(?:(?:[a-z -]{1,30} )?disambiguation(?: cleanup)?|disambig\w?|disamb|dab|geodis|hndis"
    r"|numberdis|begriffsklärung|homonymie|patronymie|toponymie|desambiguación|desambig|des"
    r"|disambigua|desambiguação|\w{0,12}förgrening|gren|grensida|неоднозначність|неоднозначность"
    r"|消歧[义義]页?|ابهام[\u200c ]?زدایی|बहुविकल्पी(?: शब्द)?|দ্ব্যর্থতা নিরসন|пояснение|aimai"
    r"|ujednoznacznienie|rozcestník|täsmennyssivu)\s*+[|}]",
    re.IGNORECASE,
)
_LATER_TEMPLATE = re.compile(r"\n(?:=|(\{\{))")
_MAX_UNCLOSED = 1000
_MAX_READ = 200_000


def is_disambiguation(title: str, wikitext: str) -> bool:
    return (
        title.endswith("(disambiguation)")
        or "__DISAMBIG__" in wikitext
        or bool(_DISAMBIGUATION.search(wikitext))
    )


def article_entry(site: Site, title: str, wikitext: str) -> Entry:
    """Raises `BrokenMarkupError` for a page that cannot be read."""
    for opening, closing in (("{{", "}}"), ("[[", "]]")):
        opened = wikitext.count(opening)
        if opened > _MAX_UNCLOSED and opened - wikitext.count(closing) > _MAX_UNCLOSED:
            raise BrokenMarkupError
    reader = Reader(site, title, wikitext)
    templates: list[Template] = []
    text, links = "", list[str]()
    for block in reader.blocks():
        templates += block.templates
        if not text:
            text, links = paragraph_of(block.text, site.lang)
        if reader.position > _MAX_READ or (
            text and not _may_have_infobox(reader, wikitext, templates)
        ):
            break
    kind, labels = find_infobox(templates, site.lang)
    return Entry(title, site.lang, kind=kind, text=text, links=links, infobox=labels)


def _may_have_infobox(reader: Reader, wikitext: str, templates: list[Template]) -> bool:
    """Whether one is still missing, and a line before the next heading starts with a template."""
    later = _LATER_TEMPLATE.search(wikitext, max(reader.position - 2, 0))
    return bool(later and later[1]) and not any(map(is_marked, templates))
