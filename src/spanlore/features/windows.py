"""Cutting a text into windows that fit the encoder, and joining their answers again."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from spanlore.features.subwords import Subwords
from spanlore.text.document import Link, Span

if TYPE_CHECKING:
    from spanlore.features.vectors.lookup import Lookup


class Given(NamedTuple):
    """A span to be typed: its words, its pieces in the sentence, and those of its form."""

    first: int
    last: int
    pieces: range
    form: range


@dataclass(frozen=True, slots=True)
class Window:
    """A run of words as the encoder reads it.

    Its word `i` is word `first + i` of the sentence, with the pieces `ids[bounds[i]:bounds[i+1]]`.
    `core` holds the sentence's words that are nearer to this window's middle than to another's.
    The forms of the `given` spans follow the words, and the last `context_pieces` are context.
    Knowledge as vectors comes through `lookup`. Once it has been used, `link` gives the entry for a
    span's first word, last word and label number.
    """

    ids: Sequence[int]
    bounds: Sequence[int]
    first: int
    core: range
    given: Sequence[Given] = ()
    context_pieces: int = 0
    lookup: "Lookup | None" = None
    link: Callable[[int, int, int], Link | None] | None = None

    @property
    def word_count(self) -> int:
        return len(self.bounds) - 1

    def within(self, spans: Iterable[Span]) -> list[Span]:
        """The sentence's spans that this window answers for, counted from its first word."""
        given = {(each.first, each.last) for each in self.given}
        return [
            span
            for span in (span.shifted(-self.first) for span in spans)
            if (span.first >= 0 and span.last < self.word_count) or (span.first, span.last) in given
        ]


@dataclass(frozen=True)
class WindowCutter:
    """Makes windows of at most `size` pieces. Those of a long sentence overlap by about half."""

    subwords: Subwords
    size: int
    special_tokens: bool

    @property
    def closing(self) -> Sequence[int]:
        return self.subwords.closing if self.special_tokens else []

    def cut(self, words: Sequence[str]) -> list[Window]:
        if not words:
            return []
        opening = self.subwords.opening if self.special_tokens else []
        closing = self.closing
        room = self.size - len(opening) - len(closing)
        pieces = [self.subwords.pieces(word)[: max(room // 2, 1)] for word in words]
        runs = list(_runs(list(accumulate(map(len, pieces), initial=0)), room))
        middles = [(right.start + left.stop) // 2 for left, right in pairwise(runs)]
        cores = pairwise([0, *middles, len(words)])
        return [
            Window(
                ids=[*opening, *chain.from_iterable(pieces[run.start : run.stop]), *closing],
                bounds=list(accumulate((len(pieces[at]) for at in run), initial=len(opening))),
                first=run.start,
                core=range(start, stop),
            )
            for run, (start, stop) in zip(runs, cores, strict=True)
        ]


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
    """One sentence's spans from those of its windows, with none lost or doubled at an edge.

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
    ranked.sort(key=lambda each: (*each[:2], each[2][:3]))
    return without_overlaps(span for *_, span in ranked)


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
