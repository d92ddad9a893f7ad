"""Telling an article's infobox from its other templates."""

import re
from collections.abc import Iterable

from spanlore.knowledge.wiki.template import GAP, Template

_PREFIX = re.compile(
    r"(?:infobox|infobulle|infocaseta|info/|ficha del?\b|ficha|faktamall|картка|карточка|基礎情報"
    r"|جعبه(?:[ \u200c]اطلاعات)?|ज्ञान ?स(?:न्|ं)दूक|তথ্যছক)[ :/]*"
)
_SUFFIX = re.compile(r" ?(?:infobox|信息框|資訊框|fakta)$")
_BOXES = re.compile(r"(?:automatic |sub|infra)?(?:taxo|tasso|species|chem|drug|geo|star|virus)box")
_OTHER = re.compile(
    r"cit|ref|harv|lit|note|nota|lien|lang|coord|quote|zit|voir|ouvrage|article$|internetquelle|zh"
    r"|.*(?:imag|imma|bild|sidebar|issues|location|mappa|audio|listen|nihongo|référence)|#|\w$"
)
_MIN_FIELDS = 2


def find_infobox(templates: Iterable[Template], lang: str) -> tuple[str, list[str]]:
    """The infobox's name without the word for infobox, and the labels of its filled fields.

    Many wikis give infoboxes no prefix. There it is the template with the most named fields.
    """
    unmarked = []
    for template in templates:
        if is_marked(template):
            name = _SUFFIX.sub("", _PREFIX.sub("", template.name, count=1))
            return name.replace(GAP, "").strip(), _labels(template)
        has_fields = len(template.named) >= _MIN_FIELDS and not any(template.values)
        if lang != "en" and has_fields and not _OTHER.match(template.name):
            unmarked.append(template)
    best = max(unmarked, key=lambda each: (each.name != "bio", len(each.named)), default=None)
    return (best.name.replace(GAP, ""), _labels(best)) if best else ("", [])


def is_marked(template: Template) -> bool:
    name = template.name
    return bool(_PREFIX.match(name) or _SUFFIX.search(name) or _BOXES.match(name))


def _labels(template: Template) -> list[str]:
    labels = (label.replace("_", " ") for label, value in template.named.items() if value)
    return list(dict.fromkeys(" ".join(each.split()) for each in labels if each.isprintable()))
