"""Users' regular expressions, run by RE2 in time that is linear in the text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from spanlore.text.words import Offsets

MAX_WORDS = 16  # In one match.

_NEAR_WORDS = 3  # How far from a match that ends inside a word another end is looked for.
_MAX_MEMORY = 1 << 20  # Bytes, for a compiled pattern and its automaton.
_MAX_INSTRUCTIONS = 10_000


def compile_pattern(pattern: str) -> Any:
    """The pattern, for UTF-8 bytes. Raises `ValueError` with the rest of a sentence about it."""
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _MAX_MEMORY
    if "\b" in pattern:
        raise ValueError("has a backspace where \\b was meant. Put it into 'single quotes'.")
    try:
        compiled = re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise ValueError(
            f"is not valid ({reason[:100]}). Write it for RE2, which has no look-ahead, "
            "look-behind or back-references."
        ) from None
    if compiled.programsize > _MAX_INSTRUCTIONS:
        raise ValueError("is too large. Use smaller counts in {}, or list the names under 'names'.")
    return compiled


class EncodedText:
    """A text in UTF-8 with its words' byte offsets. RE2 would encode a `str` for every search."""

    def __init__(self, text: str, words: Sequence[Offsets]) -> None:
        self._data = text.encode(errors="replace")
        edges = [edge for word in words for edge in word]
        if not text.isascii():
            stretches = (text[a:b].encode(errors="replace") for a, b in pairwise([0, *edges]))
            edges = list(accumulate(map(len, stretches)))
        self._starts, self._ends = edges[::2], edges[1::2]

    def matches(self, pattern: Any) -> Iterator[tuple[int, int]]:
        """The first and last word of each match that cuts no word, from left to right.

        A search may read far past the match that it returns, so repeated searches of the whole text
        could take quadratic time. Each one therefore sees only a window of words.
        """
        starts, ends, at = self._starts, self._ends, 0
        while at < len(starts):
            stop = min(at + 2 * MAX_WORDS, len(starts))
            found = pattern.search(self._data, starts[at], ends[stop - 1])
            first = bisect_right(ends, found.start()) if found else stop
            if first >= min(at + MAX_WORDS, stop):
                at += MAX_WORDS
                continue
            is_on_edge = found.start() <= starts[first]
            last = self._last_word(pattern, first, found.end()) if is_on_edge else None
            if last is not None:
                yield first, last
            at = (first if last is None else last) + 1

    def _last_word(self, pattern: Any, first: int, end: int) -> int | None:
        r"""Where a match from this word ends. `\d\d|\d{4}` first ends inside 2024, but fits it."""
        starts, ends = self._starts, self._ends
        if (last := bisect_left(starts, end) - 1) < first:
            return None
        if end >= ends[last] and last - first < MAX_WORDS:
            return last
        stop = min(last + _NEAR_WORDS + 1, first + MAX_WORDS, len(ends))
        lasts = reversed(range(max(first, min(last, stop - 1) - _NEAR_WORDS), stop))
        fits = (at for at in lasts if pattern.fullmatch(self._data, starts[first], ends[at]))
        return next(fits, None)
