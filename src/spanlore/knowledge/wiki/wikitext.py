"""Wikitext to plain blocks, in one pass that goes only as far as the caller needs.

A full parser builds a tree of the whole page, and backtracks over brackets that never close. Here
each template or link is replaced by its text as it closes, so the time is linear.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spanlore.knowledge.wiki.template import GAP, LABEL_END, LINK_END, LINK_START, Template
from spanlore.knowledge.wiki.template_text import template_text

# Every wiki understands the English names, and headers do not list a namespace's older names.
_ALWAYS_HIDDEN = re.compile(
    "file|image|bild|immagine|imagen|imagem|зображення|تصویر|图像|圖像"
    "|category|kategorie?|catégorie|categor[ií]a|категорія|رده|श्रेणी|বিষয়শ্রেণী|分类|分類"
)
_PROJECTS = re.compile("w|wikt|wiktionary|wikisource|wikiquote|wikipedia|commons|help|media")
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[gav]|webm|pdf|djvu|mid|wav|mp3)$", re.I)
_WIKI_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")

_MAX_DEPTH = 100
_UNREAD_TAGS = (
    "ref|references|gallery|imagemap|timeline|score|graph|mapframe|templatestyles|table|hiero"
    "|syntaxhighlight|source|pre|includeonly|indicator|math|chem|ce|nowiki"
)
_TOKEN = re.compile(
    r"(?=[{}\[\]|<\n])(?:\{\{|\}\}|\[\[(?!\[)|\]\]|\||<!--"
    r"|\n(?:[ \t:]*+\{\||[ \t]*+\|\}(?!\})|[ \t]*+(?=[\n=]))"
    rf"|<(?P<unread>{_UNREAD_TAGS})\b[^<>]*+>|</?(?P<tag>[a-z][a-z0-9]*+)(?:[\s/][^<>]*+)?>)",
    re.IGNORECASE,
)
# A link to a section is left out, since its words do not name the article.
_ANCHOR = re.compile(r"\[\[([^\[\]{}<>|#\n]{1,255}+)(?:\|([^\[\]{}<>|\n]{0,100}+))?\]\]")
_UNTIDY = re.compile(r"[:_&\xa0\t]|''|  |\| | \|")
_PLAIN_FORMULA = re.compile(r"[^\\{}]{1,40}")


@dataclass(frozen=True)
class Site:
    """`hidden` has the namespaces of files and categories, and `namespaces` all, in lower case."""

    lang: str
    hidden: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()

    def shows_link(self, target: str) -> bool:
        """Pictures, categories and links to other languages are no part of the text."""
        prefix, colon, rest = target.partition(":")
        if not colon or not prefix:
            return True
        name = prefix.strip().casefold()
        return not (
            name in self.hidden
            or _ALWAYS_HIDDEN.fullmatch(name)
            or _MEDIA.search(rest.strip())
            or (_WIKI_PREFIX.fullmatch(prefix) and not _PROJECTS.fullmatch(name))
        )

    def article_title(self, target: str) -> str:
        """The title of the article that a link leads to, or nothing if it leads elsewhere."""
        title = " ".join(target.partition("#")[0].replace("_", " ").split())
        prefix, colon, _ = title.partition(":")
        name = prefix.strip().casefold()
        if colon and (len(name) < 2 or name in self.namespaces or _PROJECTS.fullmatch(name)):
            return ""
        return capitalised(title)

    def anchors(self, pages: Iterable[str]) -> Counter[tuple[str, str]]:
        """How often each title is linked to by each name, anywhere in these pages' wikitext."""
        links, anchors = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for wikitext in pages:
            links.update(_ANCHOR.findall(wikitext))
        for (target, label), count in links.items():
            if not _UNTIDY.search(f"|{target}|{label}|"):  # Most links, and much faster.
                anchors[capitalised(target), label or target] += count
            elif self.shows_link(target) and (title := self.article_title(html.unescape(target))):
                words = html.unescape(label or target).replace("'''", "").replace("''", "")
                if name := " ".join(words.replace("_", " ").split()):
                    anchors[title, name] += count
        return anchors


def capitalised(title: str) -> str:
    """A title as a wiki compares it, where only the first letter's case does not count."""
    return title[:1].upper() + title[1:]


class BrokenMarkupError(Exception):
    """The page has brackets that never close."""


@dataclass
class Block:
    """The text between blank lines, and those of its templates that have named fields."""

    text: str
    templates: list[Template]


@dataclass
class _Frame:
    """An open template, link or table. Bars separate its parts, which may have names."""

    opener: str
    parts: list[tuple[str | None, str]] = field(default_factory=list)
    name: str | None = None
    pieces: list[str] = field(default_factory=list)

    def add_source(self, text: str) -> None:
        if self.opener == "{{" and self.parts and self.name is None and "=" in text:
            before, _, text = text.partition("=")
            self.name, self.pieces = ("".join(self.pieces) + before).strip(), []
        self.pieces.append(text)

    def end_part(self) -> None:
        self.parts.append((self.name, "".join(self.pieces)))
        self.name, self.pieces = None, []


class Reader:
    """Reads one page. `position` says how far it has come."""

    def __init__(
        self, site: Site, title: str, wikitext: str, *, marks_labels: bool = False
    ) -> None:
        self._label_end = LABEL_END if marks_labels else ""
        self._site, self._title, self._text = site, title, f"\n{wikitext}"
        self._stack = [_Frame("")]
        self._templates: list[Template] = []
        self._never_closed: set[str] = set()
        self.position = 0

    def blocks(self) -> Iterator[Block]:
        """The page's blocks, each read only when it is asked for."""
        text, stack = self._text, self._stack
        while match := _TOKEN.search(text, self.position):
            stack[-1].add_source(text[self.position : match.start()])
            self.position, token = match.end(), match[0]
            if token == "|" and len(stack) > 1:
                stack[-1].end_part()
            elif token[0] == "<":
                self._tag(match)
            elif token[0] == "\n":
                if self._line(token):
                    yield self._block()
            elif token in ("{{", "[["):
                self._open(token)
            elif token == "}}":
                self._close_template()
            elif token == "]]" and stack[-1].opener == "[[":
                self._close_link()
            else:
                stack[-1].pieces.append(token)
        stack[-1].add_source(text[self.position :])
        self._abandon_links()
        if any(frame.opener == "{{" for frame in stack):
            raise BrokenMarkupError
        yield self._block()

    def _block(self) -> Block:
        block = Block("".join(self._stack[0].pieces), self._templates)
        self._stack[0].pieces, self._templates = [], []
        return block

    def _open(self, opener: str) -> None:
        if len(self._stack) > _MAX_DEPTH:
            raise BrokenMarkupError
        self._stack.append(_Frame(opener))

    def _line(self, token: str) -> bool:
        """Handle the start or end of a table, a blank line or a heading. Does a block end here?"""
        if self._stack[-1].opener == "[[" and self._site.shows_link(self._link_target()):
            self._abandon_links()
        top = self._stack[-1]
        if token.endswith("{|"):
            self._open("{|")
        elif token.endswith("|}") and top.opener == "{|":
            self._stack.pop()
            self._stack[-1].pieces.append(f"\n{GAP}")
        elif not token.endswith("|}"):
            top.pieces.append("\n")
            return len(self._stack) == 1
        return False

    def _tag(self, match: re.Match[str]) -> None:
        pieces = self._stack[-1].pieces
        if match[0] == "<!--":
            end = self._text.find("-->", self.position)
            self.position = len(self._text) if end < 0 else end + 3
        elif match["tag"]:
            pieces.append(" " if match["tag"].lower() in ("br", "p", "div", "li") else "")
        elif not match[0].endswith("/>"):
            name = match["unread"].lower()
            content = self._skip_to_end_of(name)
            if name == "nowiki":
                pieces.append(content)
            elif name in ("math", "chem", "ce"):
                pieces.append(content if _PLAIN_FORMULA.fullmatch(content) else GAP)

    def _skip_to_end_of(self, tag: str) -> str:
        if tag not in self._never_closed:
            if end := re.compile(rf"</{tag}\s*>", re.I).search(self._text, self.position):
                content, self.position = self._text[self.position : end.start()], end.end()
                return content
            self._never_closed.add(tag)
        return ""

    def _close_template(self) -> None:
        if not any(frame.opener == "{{" for frame in self._stack):
            return
        while (frame := self._stack.pop()).opener != "{{":
            pass
        frame.end_part()
        template = Template.from_parts(frame.parts)
        if template.named:
            self._templates.append(template)
        self._stack[-1].pieces.append(template_text(template, self._site.lang, self._title) or GAP)

    def _close_link(self) -> None:
        target = self._link_target()
        frame = self._stack.pop()
        if not self._site.shows_link(target):
            self._stack[-1].pieces.append(GAP)
            return
        label = "".join(frame.pieces) if frame.parts else ""
        title = self._site.article_title(target)
        mark = f"{LINK_START}{title}{LINK_END}" if title and LINK_START not in title else ""
        self._stack[-1].pieces.append(
            mark + (label or target.lstrip(":")) + (mark and self._label_end)
        )

    def _link_target(self) -> str:
        frame = self._stack[-1]
        return (frame.parts[0][1] if frame.parts else "".join(frame.pieces)).strip()

    def _abandon_links(self) -> None:
        """Treat links that are still open at the end of a line as plain text."""
        while self._stack[-1].opener == "[[":
            frame = self._stack.pop()
            self._stack[-1].pieces += frame.pieces
