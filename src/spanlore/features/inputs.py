"""From a document to sentences, and from a sentence to a member's windows.

The input is the sentence, then the form of each span, then the context:

<s> eli lilly sued </s> eli lilly </s> first item of context </s> second item </s>
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import add
from typing import Literal, NamedTuple

import regex
from pydantic import BaseModel, ConfigDict, Field

from spanlore.features.windows import Given, Window, WindowCutter
from spanlore.text.document import Document, Span, offsets_of
from spanlore.text.inflection import is_inflecting
from spanlore.text.words import Offsets, split_sentences, split_words

ContextName = Literal[
    "none", "vectors", "titles", "links", "combined", "paragraphs", "infobox", "passages"
]
CONTEXT_VERSION = 2  # A manifest that names none has version 1.
NOT_PASTED = ("none", "vectors")

# A text this short is read whole: in a title or a query, a full stop seldom ends a sentence.
SHORT_TEXT = 40

LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_BULLET = regex.compile(r"\s*(?:[-*•–·>#]|\d{1,3}[.)])\s")
END_MARKS = frozenset(".?!…。？！؟।")


class Sentence(NamedTuple):
    """`spans` are the gold in training, and those of the first stage for a second one.

    In training, a sentence's only entity may be an invented name for the thing called `real_name`.
    """

    words: Sequence[str]
    spans: Sequence[Span] = ()
    lang: str | None = None
    real_name: str = ""


def sentences_of(document: Document, words: Sequence[Offsets]) -> list[range]:
    """The runs of words that are read apart. Words that came cut are one sentence already."""
    if document.word_offsets is not None:
        return [range(len(words))]
    text, starts = _unwrapped(document.text), [start for start, _ in words]
    breaks = LINE_BREAK.finditer(text, concurrent=False)
    edges = {bisect_left(starts, each.end()) for each in breaks}
    if len(words) > SHORT_TEXT:
        edges |= {run.start for run in split_sentences(text, words, document.lang)}
    return [range(*run) for run in pairwise(sorted(edges | {0, len(words)}))] or [range(0)]


def _unwrapped(text: str) -> str:
    """The text with spaces for the line breaks that only wrap prose. Those of a list stay.

    A line was wrapped if it has several words and at least half the length of the lines near it.
    Three or more short lines with no full stop are a list.
    """
    if not (breaks := LINE_BREAK.findall(text, concurrent=False)):
        return text
    lines = LINE_BREAK.split(text)
    for at, (line, following) in enumerate(pairwise(lines)):
        near = lines[max(at - 2, 0) : at + 3]
        has_sentences = any(each.rstrip()[-1:] in END_MARKS for each in near)
        widest, count = max(map(len, near)), len(split_words(line))
        is_list = widest < 40 and sum(bool(each.strip()) for each in near) > 2
        is_prose = count >= 2 if has_sentences else count >= 3 and not is_list
        if is_prose and following.strip() and not _BULLET.match(following):
            filled = len(line) + 1 + len(following.split()[0])
            if filled >= min(widest, 60) / 2 and "\t" not in line:
                breaks[at] = " " * len(breaks[at])
    return "".join(map(add, lines, [*breaks, ""]))


def visible_words(document: Document) -> Sequence[Offsets]:
    """The words that a model reads. One of invisible characters alone would split a name."""
    words, text = offsets_of(document), document.text
    if document.word_offsets is None:
        return words
    return [(a, b) for a, b in words if text[a:b].isalnum() or split_words(text[a:b])]


def cut_sentences(
    document: Document, offsets: Sequence[Offsets], spans: Sequence[Span]
) -> dict[int, Sentence]:
    """The document's sentences by their first word. None ends inside one of the spans."""
    words = [document.text[start:end] for start, end in offsets]
    inner = {word for span in spans for word in range(span.first + 1, span.last + 1)}
    starts = [run.start for run in sentences_of(document, offsets) if run.start not in inner]
    firsts, sentences = [span.first for span in spans], {}
    for start, stop in pairwise([*starts, len(words)]):
        own = spans[bisect_left(firsts, start) : bisect_left(firsts, stop)]
        if start < stop:
            shifted = [span.shifted(-start) for span in own]
            sentences[start] = Sentence(words[start:stop], shifted, document.lang)
    return sentences


class ContextSettings(BaseModel):
    """`lang` is the language of text that names none: the one that the member was trained on."""

    model_config = ConfigDict(frozen=True)

    context: ContextName = "none"
    context_pieces: int = Field(default=512, ge=1)
    paragraph_words: int = Field(default=50, ge=1)
    context_version: int = Field(default=1, ge=1, le=CONTEXT_VERSION)
    aliases: bool = False
    multilingual: bool = False
    lang: str | None = None

    @property
    def is_pasted(self) -> bool:
        """Whether retrieved text follows the sentence in the encoder's input."""
        return self.context not in NOT_PASTED

    @property
    def is_vectors(self) -> bool:
        """Whether the member has a rescorer. Recipes and manifests store that as a context."""
        return self.context == "vectors"


@dataclass(frozen=True)
class InputMaker:
    """Cuts a sentence into a member's windows. A `Retriever` adds the context."""

    cutter: WindowCutter
    context: ContextSettings
    takes_spans: bool

    def windows(self, sentence: Sentence) -> list[Window]:
        lang = sentence.lang or self.context.lang
        if self.takes_spans:
            windows = self._with_forms(sentence.words, sentence.spans, lang)
        else:
            windows = self.cutter.cut(sentence.words, lang)
        if not sentence.lang and is_inflecting(lang):
            return [replace(window, is_lang_assumed=True) for window in windows]
        return windows

    def _with_forms(
        self, words: Sequence[str], spans: Sequence[Span], lang: str | None
    ) -> list[Window]:
        """One window for all spans if they fit, and else one for each span."""
        if not spans:
            return []
        first, *more = self.cutter.cut(words, lang)
        if not more and len((whole := self._add_forms(first, spans)).ids) <= self.cutter.size:
            return [whole]
        halves = replace(self.cutter, size=self.cutter.size // 2).cut(words, lang)
        return [
            self._add_forms(
                next(w for w in halves if (span.first + span.last) // 2 in w.core), [span]
            )
            for span in spans
        ]

    def _add_forms(self, window: Window, spans: Iterable[Span]) -> Window:
        """Of a span too long for the window, the part in it is read."""
        ids, given = list(window.ids), []
        for first, last, *_ in (span.shifted(-window.first) for span in spans):
            own = range(
                window.bounds[max(first, 0)], window.bounds[min(last + 1, window.word_count)]
            )
            given.append(Given(first, last, own, range(len(ids), len(ids) + len(own))))
            ids += [*window.ids[own.start : own.stop], *self.cutter.closing]
        return replace(window, ids=ids, given=given)
