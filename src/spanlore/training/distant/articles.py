"""An article's sentences, with its links as mentions.

Wikipedia links a name only once, so each link is carried to the name's other places.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from spanlore.knowledge.entry import Entry, MatchKind, split_title
from spanlore.knowledge.indexes.names import links_by, prior_level
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.sources.dump import Page
from spanlore.knowledge.wiki.article import article_entry, prose_lines, tidy
from spanlore.knowledge.wiki.template import GAP, LABEL_END, LINK_END, LINK_START
from spanlore.knowledge.wiki.wikitext import BrokenMarkupError, Reader, Site
from spanlore.text.words import name_key, split_sentences, split_words
from spanlore.training.distant.records import Annotated, GoldLink, Mention
from spanlore.training.distant.taxonomy import NAMED, Taxonomy, TitleCues, Types

SOURCE = "articles"

_MIN_WORDS, _MAX_WORDS, _MAX_NAME_WORDS = 4, 60, 12
_CACHED = 300_000
_LINK = re.compile(
    f"{LINK_START}([^{LINK_END}]*){LINK_END}([^{LINK_START}{LABEL_END}]*){LABEL_END}"
)
_BOLD = re.compile(r"'''(?:'')?([^'\x00-\x03].{0,80}?)'''")
# These private characters stand for a link's edges while the text is tidied.
_OPEN, _CLOSE = "\ue000", "\ue001"
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
# A month alone is a date only after a word in lower case, so "Theresa May" has none.
_DATE = regex.compile(
    rf"\b(?:\d\d? |(?<=\b[a-z]+ |[IO]n )|(?=\w+,? \d))(?:{_MONTH})(?: \d\d?\b)?(?:,? \d{{4}})?\b"
)
_YEAR = re.compile(
    r"(?<=\b(?:[Ii]n|of|by|to) )(?:1[5-9]|20)\d\d\b(?! [A-Z]|[-–])|\b(?:1[5-9]|20)\d0s"
)
_MARKUP = frozenset("<>{}|=")
_ACRONYM = re.compile(r"[A-Z]{2,7}")
_MIN_ANCHORS, _MIN_ANCHOR_SHARE = 3, 0.9


class Target(NamedTuple):
    """What a link leads to. The knowledge base may lack it."""

    title: str
    types: Types
    entries: Sequence[Entry] = ()


class ArticleReader:
    def __init__(self, kb: KnowledgeBase, taxonomy: Taxonomy, cues: TitleCues) -> None:
        self._kb, self._taxonomy, self._cues = kb, taxonomy, cues
        self._target = lru_cache(_CACHED)(self._find_target)
        self._linked = lru_cache(_CACHED)(self._find_linked)
        self._famous = lru_cache(_CACHED)(self._find_famous)

    def sentences(self, site: Site, page: Page) -> Iterator[Annotated]:
        try:
            blocks = list(Reader(site, page.title, page.text, marks_labels=True).blocks())
            subject = article_entry(site, page.title, page.text)
        except BrokenMarkupError:
            return
        lines = [line for block in blocks for line in prose_lines(block.text)]
        paragraphs = [paragraph_with_links(line, site.lang) for line in lines]
        names: dict[tuple[str, ...], Types] = {}
        if lines and (bold := _BOLD.search(lines[0][:200])):
            title = page.title or bold[1]
            entry = Entry(title, site.lang, kind=subject.kind, text=subject.text)
            _remember(names, bold[1], title, self._taxonomy.of_entry(entry))
        for text, links in paragraphs:
            for start, end, title in links:
                label = text[start:end]
                if mention := self._linked(label, title):
                    _remember(names, label, title, mention.types)
                    if text[end : end + 2] == " (" and (short := _ACRONYM.match(text, end + 2)):
                        names[(short[0],)] = tuple(mention.types)
        for text, links in paragraphs:
            yield from self._cut(text, links, names, site.lang)

    def _cut(
        self,
        text: str,
        links: Sequence[tuple[int, int, str]],
        names: dict[tuple[str, ...], Types],
        lang: str,
    ) -> Iterator[Annotated]:
        offsets = split_words(text)
        words, starts = [text[a:b] for a, b in offsets], [a for a, _ in offsets]
        mentions, unknown, taken = list[Mention](), set[int](), set[int]()

        def add(own: range, mention: Mention | None) -> None:
            if own and taken.isdisjoint(own):
                taken.update(own)
                if mention and len(own) <= _MAX_NAME_WORDS:
                    mentions.append(mention._replace(first=own[0], last=own[-1]))
                else:
                    unknown.update(own)

        def within(start: int, end: int) -> range:
            return range(bisect_left(starts, start), bisect_left(starts, end))

        for start, end, title in links:
            add(within(start, end), self._linked(text[start:end], title))
        for pattern, types in ((_DATE, ("date",)), (_YEAR, ("year", "date"))):
            for match in pattern.finditer(text):
                add(within(*match.span()), Mention(0, 0, types))
        for run in split_sentences(text, offsets, lang):
            for at in run:
                if at not in taken and not words[at].islower() and words[at][0].isalpha():
                    add(*self._carried(words, at, run, names, taken))
            own = [m for m in mentions if m.first < run.stop and m.last >= run.start]
            is_whole = all(m.first in run and m.last in run for m in own)
            is_prose = _MIN_WORDS <= len(run) <= _MAX_WORDS and words[run[-1]] in '."!?'
            if is_whole and is_prose and _MARKUP.isdisjoint(words[run.start : run.stop]):
                yield Annotated(
                    SOURCE,
                    words[run.start : run.stop],
                    sorted(m._replace(first=m.first - run[0], last=m.last - run[0]) for m in own),
                    [at - run.start for at in run if at in unknown],
                )

    def _carried(
        self,
        words: Sequence[str],
        at: int,
        sentence: range,
        names: dict[tuple[str, ...], Types],
        taken: set[int],
    ) -> tuple[range, Mention | None]:
        """The name that starts at an unlinked capital, or its run of capitals as unknown."""

        def is_capital(word: int) -> bool:
            return word < sentence.stop and word not in taken and words[word][0].isupper()

        is_ordinary = at == sentence.start and self._is_ordinary(words[at])
        for stop in range(min(at + _MAX_NAME_WORDS, sentence.stop), at + is_ordinary, -1):
            types = names.get(tuple(words[at:stop]))
            if types is not None and not is_capital(stop) and taken.isdisjoint(range(at, stop)):
                return range(at, stop), Mention(0, 0, types)
        if is_ordinary and (words[at].lower() in _FUNCTION_WORDS or not is_capital(at + 1)):
            return range(0), None
        stop = at + 1
        while is_capital(stop):
            stop += 1
        # With "of" or a hyphen beside it, the run may be only a part of a name.
        is_part = not {"of", "-", "&"}.isdisjoint([*words[stop : stop + 1], words[at - 1]])
        types = () if is_part and stop - at == 1 else self._famous(" ".join(words[at:stop]))
        return range(at, stop), Mention(0, 0, types) if types else None

    def _is_ordinary(self, word: str) -> bool:
        """Whether a sentence's first word has its capital only for that reason."""
        wordnet, lower = self._taxonomy.wordnet, word.lower()
        senses = wordnet.senses.get(wordnet.noun(lower), ())
        is_noun = bool(senses) and all(n.islower() for sense in senses for n in sense.names[:1])
        is_adverb = lower.endswith(("ly", "ing", "ed")) and not senses
        return lower in _FUNCTION_WORDS or lower in wordnet.adjectives or is_noun or is_adverb

    def _find_linked(self, label: str, title: str) -> Mention | None:
        """None if the label is no name of the target, as in `[[1994 World Cup|that summer]]`."""
        target = self._target(title)
        ids = [entry.id for entry in target.entries if entry.id]
        links = max((links_by(entry, label) for entry in target.entries), default=0)
        link = GoldLink(ids, prior_level(max(links - 1.25, 0)))
        if label in self._taxonomy.wordnet.adjectives and label[:1].isupper():
            is_language = "language" in target.types
            return Mention(0, 0, ("language",) if is_language else ("nationality",), link=link)
        is_word = label.istitle() and label != split_title(title)[0] and self._is_ordinary(label)
        if not _is_name_of(label, title) or (is_word and "person" not in target.types):
            return None
        if not label.islower():
            return Mention(0, 0, target.types, link=link)
        if not split_title(title)[0][1:].islower():
            return None
        return Mention(0, 0, self._taxonomy.of_noun(title, target.types), link=link)

    def _find_target(self, title: str) -> Target:
        entries = [self._kb.entry(m) for m in self._kb.names.look_up(title, "en", 30, _OWN_NAMES)]
        pages = [e for e in entries if e.is_described and e.lang == "en" and "wiki" in (e.id or "")]
        own = [each for each in pages if each.title == title]
        own = own or [each for each in pages if title in each.aliases][:1]
        types = next(filter(None, map(self._taxonomy.of_entry, own)), ())
        return Target(title, types or self._guessed(title), own)

    def _guessed(self, title: str) -> Types:
        qualifier = split_title(title)[1]
        return self._taxonomy.of_kind(qualifier) or (() if qualifier else self._cues.types(title))

    def _find_famous(self, name: str) -> Types:
        """The types of the entry that nearly all links with this label lead to."""
        if name in self._taxonomy.wordnet.adjectives:
            return ("nationality",)
        entries = [self._kb.entry(match) for match in self._kb.names.look_up(name, "en")]
        counts = [entry.anchors.get(name, 0) for entry in entries]
        is_noun = " " not in name and self._is_ordinary(name)
        if is_noun or (best := max(counts, default=0)) < _MIN_ANCHORS:
            return ()
        types = self._taxonomy.of_entry(entries[counts.index(best)])
        return types if best >= _MIN_ANCHOR_SHARE * sum(counts) else ()


_OWN_NAMES = frozenset({MatchKind.TITLE, MatchKind.ALIAS})
_FUNCTION_WORDS = frozenset(
    """a an the this that these those he she it they we i you his her its their our my there in on
    at by for from to with of as after before during since until when while where although though
    however because if but and or not no despite between among under over upon within without
    through throughout both each all some many most several other another such one two three four
    according also then thus once about against around along due instead meanwhile today what
    which who how why unlike like prior afterwards nevertheless therefore""".split()  # noqa: SIM905
)


def paragraph_with_links(line: str, lang: str) -> tuple[str, list[tuple[int, int, str]]]:
    """The clean text, and the start, end and title of each link."""
    titles = [match[1] for match in _LINK.finditer(line)]
    marked = _LINK.sub(rf"{_OPEN}\2{_CLOSE}", _MARKS.sub("", line))
    text = tidy(re.sub(f"{LINK_START}[^{LINK_END}]*{LINK_END}|{LABEL_END}", "", marked), lang)
    edges = [match.start() - at for at, match in enumerate(_MARKS.finditer(text))]
    if len(edges) != 2 * len(titles) or any(GAP in title for title in titles):
        return "", []
    return _MARKS.sub("", text), list(zip(edges[::2], edges[1::2], titles, strict=True))


def _is_name_of(label: str, title: str) -> bool:
    name = split_title(title)[0]
    ours, theirs = ({name_key(word) for word in each.split()} for each in (label, name))
    is_name = label[:1].isupper() and label.split()[-1][:1].isupper()
    if name_key(label).removesuffix("s") == name_key(name).removesuffix("s"):
        return any(map(str.isalpha, label))
    # `[[Ohio State Buckeyes football|Ohio]]` would teach that a state is a team.
    is_most = len(ours & theirs) * 2 >= len(theirs) or label == name.partition(",")[0]
    return bool(_ACRONYM.fullmatch(label)) or (is_name and is_most)


def _remember(
    names: dict[tuple[str, ...], Types], label: str, title: str, types: Sequence[str]
) -> None:
    """Note the ways in which the article may name the thing again. The first link wins."""
    if not label[:1].isupper() or not label[0].isalpha():
        return
    forms = [label, split_title(title)[0]] if NAMED.intersection(types) else [label]
    if "person" in types and (surname := label.split()[-1]).istitle() and surname.isalpha():
        forms.append(surname)
    for form in forms:
        names.setdefault(tuple(form[a:b] for a, b in split_words(form)), tuple(types))
