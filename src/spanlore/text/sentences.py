"""Grouping a text's words into sentences."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import regex
import sentencex

from spanlore.text.words import Offsets, lower

_INITIAL = regex.compile(r"(?<!\S)\p{Ll}")


def split_sentences(text: str, words: Sequence[Offsets], lang: str | None = None) -> list[range]:
    """The word numbers of each sentence. Case has no effect, so neither has it on the entities."""
    # Some languages' rules want a capital after the stop, so every word gets one.
    titled = _INITIAL.sub(lambda letter: letter[0].upper()[0], lower(text))
    encodable = regex.sub(r"\p{Surrogate}", " ", titled)
    starts = [start for start, _ in words]
    boundaries = sentencex.get_sentence_boundaries(lang or "en", encodable)
    edges = {bisect_left(starts, boundary["start_index"]) for boundary in boundaries}
    return [range(first, stop) for first, stop in pairwise(sorted(edges | {0, len(words)}))]
