"""A sentence as members read it."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from spanlore.text.document import Document, Span
from spanlore.text.sentences import split_sentences
from spanlore.text.words import Offsets

# A text this short is read whole: in a title or a query, a full stop seldom ends a sentence.
SHORT_TEXT = 40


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
    if document.word_offsets is not None or len(words) <= SHORT_TEXT:
        return [range(len(words))]
    return split_sentences(document.text, words, document.lang)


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
