"""Grouping a text's words into sentences."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import sentencex

from spanlore.text.words import Offsets, lower


def split_sentences(text: str, words: Sequence[Offsets], lang: str | None = None) -> list[range]:
    """The word numbers of each sentence. Case has no effect, so neither has it on the entities."""
    encodable = lower(text).encode(errors="replace").decode()  # A lone surrogate becomes "?".
    starts = [start for start, _ in words]
    boundaries = sentencex.get_sentence_boundaries(lang or "en", encodable)
    edges = {bisect_left(starts, boundary["start_index"]) for boundary in boundaries}
    return [range(first, stop) for first, stop in pairwise(sorted(edges | {0, len(words)}))]
