"""An article's entry: its first paragraph, that paragraph's links, and its infobox."""

import html
import re
from collections.abc import Iterable
from dataclasses import replace

from spanlore.knowledge.entry import Entry, split_title
from spanlore.knowledge.kinds import shortened, with_kind
from spanlore.knowledge.wiki.template import GAP, LINK, Template
from spanlore.knowledge.wiki.wikitext import BrokenMarkupError, Reader, Site

_DISAMBIGUATION = re.compile(
    r"\{\{\s*+(?:(?:[a-z -]{1,30} )?disambiguation(?: cleanup)?|disambig\w?|disamb|dab|geodis|hndis"
    r"|numberdis|begriffsklärung|homonymie|patronymie|toponymie|desambiguación|desambig|des"
    r"|disambigua|desambiguação|\w{0,12}förgrening|gren|grensida|неоднозначність|неоднозначность"
    r"|消歧[义義]页?|ابهام[\u200c ]?زدایی|बहुविकल्पी(?: शब्द)?|দ্ব্যর্থতা নিরসন|пояснение|aimai"
    r"|ujednoznacznienie|rozcestník|täsmennyssivu)\s*+[|}]",
    re.IGNORECASE,
)
_LISTING_TITLE = re.compile(
    r"(?:Lists? of|Liste|Lista (?:d[aeio]\w*|över)|Elenco d\w+|Список|فهرست) |Anexo:|.*(?:"
    r"\((?:disambiguation|Begriffsklärung|homonymie|desambiguación|disambigua|desambiguação"
    r"|olika betydelser|значення|消歧[义義]|ابهام[\u200c ]?زدایی|बहुविकल्पी|দ্ব্যর্থতা নিরসন)\)"
    r"|列表| की सूची|র তালিকা)$"
)
# A first sentence that only announces the meanings of a name.
_LISTING_TEXT = re.compile(
    r"This is a (?:\w+ )?list of |[^.]{0,80}\. Notable (?:people|persons) with "
    r"|[^.。]{0,150}?(?:\b(?:is the name of (?:two|three|several|many)"
    r"|(?:may|can|could|might|commonly|usually|often) (?:also )?"
    r"(?:refers? to|means?|stands? for)|puede (?:referirse|hacer referencia)|steht für"
    r"|peut (?:désigner|faire référence)|può (?:riferirsi|indicare)|pode (?:se )?referir"
    r"|kan (?:syfta på|avse)|може означати)\b[^.:]{0,50}:|可以指[:：]"
    r"| has (?:(?:several|many|different|the following) ){1,2}meanings\b[^.:]{0,50}:"
    r"| (?:may|can|could|might) (?:be(?: (?:any|one) of (?:these|the following))? ?:"
    r"|refer to\W*$|(?:mean|refer to) (?:different|many|several|more than one) things?\b))"
)
_SHORT_DESCRIPTION = re.compile(
    r"\{\{\s*+short[ _]description\s*+\|\s*+(?:1\s*+=)?([^|{}\[\]<>=]{1,300}+)[|}]", re.IGNORECASE
)
_LATER_TEMPLATE = re.compile(r"\n(?:=|(\{\{))")
_MAX_UNCLOSED = 1000
_MAX_READ = 200_000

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

_VARIANT_LANGUAGES = {"zh", "gan", "wuu", "sr", "kk"}
_VARIANTS = re.compile(r"-\{([^{}]*+)\}-")
_VARIANT = re.compile(r"(?:^|;)\s*(?:[^;:]*=>)?([a-z]{2,3}(?:-[a-z]+)?)\s*:")
_NOT_PROSE = (*"*#:;|!={}", "----")
_SWITCH = re.compile(r"__[^\W\d_]+(?:_[^\W\d_]+)*__")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\]]*+ ?([^\[\]]*+)\]")
_BRACKETS = re.compile(r"(\s?)([(（\[])([^()（）\[\]]*+)([)）\]])")
_SEPARATOR = re.compile(r"([;,；，])")
_EDGE = f"{GAP} ;,:；，：、/"
_PUNCTUATION = [
    (re.compile(f" ?{GAP}[{GAP} ]*+(?=[,.;，。)])"), ""),
    (re.compile(f"{GAP}|'''''|'''|''"), ""),
    (re.compile(r"([,;，])(?: ?[,;，])+"), r"\1"),
    (re.compile(r", ?\.(?!\w)"), "."),
]
_LONG_REFERENCE = re.compile(r"&#\d{100,};?")
_MIN_LETTERS = 4
_MAX_PARAGRAPH = 20_000


def is_disambiguation(title: str, wikitext: str) -> bool:
    """Whether the page only lists the meanings of a name."""
    return (
        title.endswith("(disambiguation)")
        or "__DISAMBIG__" in wikitext
        or bool(_DISAMBIGUATION.search(wikitext))
    )


def is_listing(title: str, text: str) -> bool:
    """Whether the title or the first sentence shows a disambiguation or list page."""
    # The name is taken out, since a full stop in it would end the sentence.
    rest = text[:400].replace(split_title(title)[0], "X", 1)
    return bool(_LISTING_TITLE.match(title) or _LISTING_TEXT.match(rest))


def article_entry(site: Site, title: str, wikitext: str) -> Entry:
    """The entry for a page. Raises `BrokenMarkupError` if the page cannot be read."""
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
    name, labels = find_infobox(templates, site.lang)
    entry = Entry(title, site.lang, kind=_short_description(wikitext) or name, text=text)
    return with_kind(
        replace(entry, links=links, infobox=labels, is_listing=is_listing(title, text))
    )


def _short_description(wikitext: str) -> str:
    """The few words that editors wrote for the page. `none` says that the title is enough."""
    match = _SHORT_DESCRIPTION.search(wikitext, 0, _MAX_PARAGRAPH)
    words = _unescape(match[1]).replace("''", "").strip() if match else ""
    return "" if words.lower() == "none" else shortened(words)


def _may_have_infobox(reader: Reader, wikitext: str, templates: list[Template]) -> bool:
    """Whether one is still missing, and a line before the next heading starts with a template."""
    later = _LATER_TEMPLATE.search(wikitext, max(reader.position - 2, 0))
    return bool(later and later[1]) and not any(map(is_marked, templates))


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
    """Whether the template's name says that it is an infobox."""
    name = template.name
    return bool(_PREFIX.match(name) or _SUFFIX.search(name) or _BOXES.match(name))


def _labels(template: Template) -> list[str]:
    labels = (label.replace("_", " ") for label, value in template.named.items() if value)
    return list(dict.fromkeys(" ".join(each.split()) for each in labels if each.isprintable()))


def paragraph_of(block: str, lang: str) -> tuple[str, list[str]]:
    """The block's first run of prose lines as clean text, and the titles that it links to."""
    lines: list[str] = []
    items: list[str] = []
    for line in _SWITCH.sub("", block[:_MAX_PARAGRAPH]).split("\n"):
        if not (line := line.lstrip(f"{GAP} \t").rstrip()):
            continue
        if line[0] in "*#" and lines and lines[-1].endswith((":", "：")):
            items.append(line.lstrip("*#: ").rstrip(";,"))
        elif lines and (items or line.startswith(_NOT_PROSE)):
            break
        elif not line.startswith(_NOT_PROSE) and (lines or not _is_hatnote(line)):
            lines.append(line)
    text = " ".join([*lines, "; ".join(items)])
    links = [_unescape(title) for title in LINK.findall(text) if GAP not in title]
    text = tidy(LINK.sub("", text), lang)
    return (text, list(dict.fromkeys(links))) if _has_letters(text) else ("", [])


def prose_lines(block: str) -> list[str]:
    """The block's lines that are no headings, items of lists or hatnotes."""
    lines = (line.lstrip(f"{GAP} \t").rstrip() for line in _SWITCH.sub("", block).split("\n"))
    return [
        line[:_MAX_PARAGRAPH]
        for line in lines
        if line and not line.startswith(_NOT_PROSE) and not _is_hatnote(line)
    ]


def tidy(text: str, lang: str) -> str:
    """Remove the remaining markup, and the punctuation around templates that were left out."""
    if lang.partition("-")[0] in _VARIANT_LANGUAGES:
        text = _VARIANTS.sub(_one_variant, text)
    text = " ".join(_unescape(_EXTERNAL_LINK.sub(rf"\1{GAP}", text)).split())
    text = _BRACKETS.sub(_tidy_brackets, _BRACKETS.sub(_tidy_brackets, text))
    for pattern, replacement in _PUNCTUATION:
        text = pattern.sub(replacement, text)
    return " ".join(re.sub("[\x01\x02]", "", text).split()).lstrip(",; ")


def _unescape(text: str) -> str:
    """Resolve character references. Python refuses a number with thousands of digits."""
    return html.unescape(_LONG_REFERENCE.sub(" ", text))


def _is_hatnote(line: str) -> bool:
    """A line all in italics, such as ''For the river, see Orn.''"""
    return line.startswith("''") and line.rstrip(f".{GAP}").endswith("''") and "'''" not in line


def _has_letters(text: str) -> bool:
    return sum(map(str.isalpha, text[:200])) >= _MIN_LETTERS


def _one_variant(match: re.Match[str]) -> str:
    """Of `-{zh-hans:激光;zh-hant:雷射}-`, the simplified form, or else the first."""
    flags, bar, body = match[1].rpartition("|")
    if bar and flags.strip() in ("H", "T", "-"):  # These set a rule and show nothing.
        return ""
    _, *parts = _VARIANT.split(body)
    forms = dict(zip(parts[::2], parts[1::2], strict=True))
    form = forms.get("zh-hans") or forms.get("zh-cn") or next(iter(forms.values()), body)
    return form.strip("; ") if forms else body


def _tidy_brackets(match: re.Match[str]) -> str:
    """Drop each part that has lost its value, as in `(pronounced ; born 1970)`."""
    space, opening, inside, closing = match.groups()
    parts = _SEPARATOR.split(inside)
    kept = "".join(
        part + separator
        for part, separator in zip(parts[::2], [*parts[1::2], ""], strict=True)
        if not _is_hollow(part)
    ).strip(_EDGE)
    return f"{space}{opening}{kept}{closing}" if kept else GAP


def _is_hollow(part: str) -> bool:
    rest = part.replace("''", "").strip(f"{_EDGE}'")
    if not rest or GAP not in part:
        return not rest
    ends_in_gap = part.rstrip(" '").endswith(GAP)
    is_label = part.rstrip(f"{GAP} '").endswith((":", "：")) or (
        len(rest.split()) <= 2 and "''" not in part and not re.search(r"\d", rest)
    )
    return ends_in_gap and is_label
