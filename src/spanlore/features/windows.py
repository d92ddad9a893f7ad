"""From words to sub-words, windows that fit the encoder, and arrays; and back to one answer."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spanlore.text.document import Span
from spanlore.text.words import lower

MAX_WORD_PIECES = 32
_MAX_WORD_CHARACTERS = 400
_CACHED_WORDS = 50_000

Array = NDArray[Any]
IGNORED = -100  # The target of padding and of control tokens, which the losses pass over.


class Subwords:
    """Gives every word at least one piece and at most `MAX_WORD_PIECES`, never a control token.

    Each word is cut on its own, so pieces never cross the edge of a word.
    """

    def __init__(self, tokenizer_json: str, *, unknown: int, lowercase: bool) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        added = self._tokenizer.get_added_tokens_decoder()
        self._controls = {piece: token.content for piece, token in added.items() if token.special}
        self._unknown = unknown
        self._lowercase = lowercase
        self._cached = lru_cache(_CACHED_WORDS)(self._cut)

        probe = self._tokenizer.encode("a")
        inner = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.opening: list[int] = probe.ids[: inner[0]]
        self.closing: list[int] = probe.ids[inner[-1] + 1 :]

    def pieces(self, word: str) -> list[int]:
        return self._cached(word[:_MAX_WORD_CHARACTERS])

    def names(self, pieces: Iterable[int]) -> list[str]:
        return [self._tokenizer.id_to_token(piece) or "" for piece in pieces]

    def _cut(self, word: str) -> list[int]:
        word = unicodedata.normalize("NFC", word.encode(errors="replace").decode())
        word = lower(word) if self._lowercase else word
        # XLM-R has "</s>" among its ordinary pieces too, so such a word is spelt out.
        is_control = any(map(word.__contains__, self._controls.values()))
        pieces = self._tokenizer.encode(
            list(word) if is_control else word, is_pretokenized=is_control, add_special_tokens=False
        ).ids
        pieces = [each for each in pieces if each == self._unknown or each not in self._controls]
        return pieces[:MAX_WORD_PIECES] or [self._unknown]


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
    """

    ids: Sequence[int]
    bounds: Sequence[int]
    first: int
    core: range
    given: Sequence[Given] = ()
    context_pieces: int = 0
    is_context_cut: bool = False
    words: Sequence[str] = ()
    lang: str | None = None
    is_lang_assumed: bool = False  # The text named none, and names are not taken as inflected.

    @property
    def word_count(self) -> int:
        return len(self.bounds) - 1

    def within(self, spans: Iterable[Span]) -> list[Span]:
        """The sentence's spans that lie in this window, counted from its first word."""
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

    def cut(self, words: Sequence[str], lang: str | None = None) -> list[Window]:
        if not words:
            return []
        opening = self.subwords.opening if self.special_tokens else []
        closing = self.closing
        room = self.size - len(opening) - len(closing)
        cut, longest = self.subwords.pieces, max(room // 2, 1)
        pieces = [cut(word)[:longest] for word in words]
        runs = list(_runs(list(accumulate(map(len, pieces), initial=0)), room))
        middles = [(right.start + left.stop) // 2 for left, right in pairwise(runs)]
        cores = pairwise([0, *middles, len(words)])
        return [
            Window(
                ids=[*opening, *chain.from_iterable(pieces[run.start : run.stop]), *closing],
                bounds=list(accumulate((len(pieces[at]) for at in run), initial=len(opening))),
                first=run.start,
                core=range(start, stop),
                words=words[run.start : run.stop],
                lang=lang,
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

    Each window contributes the spans that touch its core. Where two windows disagree, a span at a
    window's edge loses, since it may be a fragment. Otherwise the likelier span wins.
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


def piece_ids(window: Window) -> Array:
    """The encoder's input [pieces]."""
    return np.array(window.ids, dtype=np.int64)


def piece_sums(window: Window, runs: Sequence[range]) -> Array:
    """The matrix [runs, pieces] that turns piece vectors into the sum over each run of them."""
    sums = np.zeros((len(runs), len(window.ids)), dtype=np.float32)
    for row, run in zip(sums, runs, strict=True):
        row[run.start : run.stop] = 1
    return sums


def word_sums(window: Window) -> Array:
    """The matrix [words, pieces] that turns piece vectors into each word's sum."""
    bounds = np.array(window.bounds)[:, None]
    positions = np.arange(len(window.ids))
    return np.asarray((bounds[:-1] <= positions) & (positions < bounds[1:]), dtype=np.float32)


def word_means(window: Window) -> Array:
    """The matrix [words, pieces] that turns piece vectors into each word's mean."""
    sums = word_sums(window)
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))


def pad(arrays: Sequence[Array], fill: int = 0) -> Array:
    """Stack arrays along a new first axis, filling each axis up to the longest."""
    shape = np.max([array.shape for array in arrays], axis=0)
    batch = np.full((len(arrays), *shape), fill, dtype=arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch
