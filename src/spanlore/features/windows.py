"""Cutting a text into windows that fit the encoder, and joining their answers again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from spanlore.features.subwords import Subwords
from spanlore.text.document import Document, Span
from spanlore.text.sentences import split_sentences
from spanlore.text.words import Offsets

# A text this short is read whole: in a title or a query, a full stop seldom ends a sentence.
SHORT_TEXT = 40


@dataclass(frozen=True, slots=True)
class Window:
    """A run of words as the encoder reads it.

    Its word `i` is word `first + i` of the text, and has the pieces `ids[bounds[i]:bounds[i + 1]]`.
    `core` holds the words of the text that are nearer to this window's middle than to another's.
    """

    ids: Sequence[int]
    bounds: Sequence[int]
    first: int
    core: range

    @property
    def word_count(self) -> int:
        return len(self.bounds) - 1

    def within(self, spans: Iterable[Span]) -> list[Span]:
        """The text's spans that lie wholly in this window, counted from its first word."""
        stop = self.first + self.word_count
        return [s.shifted(-self.first) for s in spans if self.first <= s.first and s.last < stop]


@dataclass(frozen=True)
class WindowCutter:
    """Makes windows of at most `size` pieces. Those of a long sentence overlap by about half."""

    subwords: Subwords
    size: int
    special_tokens: bool

    def cut(self, words: Sequence[str], first: int = 0) -> list[Window]:
        """The windows of one sentence, whose first word is word `first` of its text."""
        if not words:
            return []
        opening = self.subwords.opening if self.special_tokens else []
        closing = self.subwords.closing if self.special_tokens else []
        room = self.size - len(opening) - len(closing)
        pieces = [self.subwords.pieces(word)[: room // 2] for word in words]
        runs = list(_runs(list(accumulate(map(len, pieces), initial=0)), room))
        middles = [(right.start + left.stop) // 2 for left, right in pairwise(runs)]
        cores = pairwise([0, *middles, len(words)])
        return [
            Window(
                ids=[*opening, *chain.from_iterable(pieces[run.start : run.stop]), *closing],
                bounds=list(accumulate((len(pieces[at]) for at in run), initial=len(opening))),
                first=first + run.start,
                core=range(first + start, first + stop),
            )
            for run, (start, stop) in zip(runs, cores, strict=True)
        ]


def sentences_of(document: Document, words: Sequence[Offsets]) -> list[range]:
    """The runs of words that are read apart. Words that came cut are one sentence already."""
    if document.word_offsets is not None or len(words) <= SHORT_TEXT:
        return [range(len(words))]
    return split_sentences(document.text, words, document.lang)


def _runs(edges: Sequence[int], room: int) -> Iterator[range]:
    """Runs of words of at most `room` pieces, where word `i` starts at piece `edges[i]`."""
    start, count = 0, len(edges) - 1
    while True:
        stop = bisect_right(edges, edges[start] + room) - 1
        yield range(start, stop)
        if stop == count:
            return
        start = max(bisect_left(edges, edges[stop] - room // 2), start + 1)


def join_windows(answers: Iterable[tuple[Window, Sequence[Span]]]) -> list[Span]:
    """One text's spans from those of its windows, with none lost or doubled at an edge.

    A window speaks for the spans that touch its core. Where two windows disagree, a span that is
    clear of a cut goes before one that may be a fragment, and then the likelier goes first.
    """
    ranked = []
    for window, spans in answers:
        core, last = window.core, window.first + window.word_count - 1
        for span in (span.shifted(window.first) for span in spans):
            if span.last >= core.start and span.first < core.stop:
                is_cut = span.first == window.first < core.start or span.last == last >= core.stop
                ranked.append((is_cut, -(span.probability or 0.0), span))
    return without_overlaps(span for *_, span in sorted(ranked))


def without_overlaps(best_first: Iterable[Span]) -> list[Span]:
    """Keep each span that shares no word with one kept before it. Returns them in text order."""
    taken: set[int] = set()
    kept = []
    for span in best_first:
        words = range(span.first, span.last + 1)
        if taken.isdisjoint(words):
            taken.update(words)
            kept.append(span)
    return sorted(kept)
