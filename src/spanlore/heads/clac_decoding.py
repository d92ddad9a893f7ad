"""What CLaC's two heads share: moving spans between words and pieces (sections 2.2 and 2.3)."""

import random
from bisect import bisect_right
from collections.abc import Iterable

from spanlore.features.windows import Window, without_overlaps
from spanlore.text.document import Span


def to_pieces(window: Window, spans: Iterable[Span]) -> list[Span]:
    bounds = window.bounds
    return [Span(bounds[span.first], bounds[span.last + 1] - 1, span.label) for span in spans]


def to_words(window: Window, piece_spans: Iterable[Span]) -> list[Span]:
    """Widen spans of pieces to whole words, and remove the overlaps."""
    likeliest: dict[tuple[int, int], Span] = {}
    for first, last, label, probability, *_ in sorted(
        piece_spans, key=lambda s: s.probability or 0
    ):
        edges = bisect_right(window.bounds, first) - 1, bisect_right(window.bounds, last) - 1
        likeliest[edges] = Span(*edges, label, probability)

    outermost: list[Span] = []
    for span in sorted(likeliest.values(), key=lambda span: (span.first, -span.last)):
        if not outermost or span.last > outermost[-1].last:
            outermost.append(span)

    # Of two that partly overlap, chance keeps one: the same one whenever the sentence is the same.
    random.Random(str(list(window.ids))).shuffle(outermost)
    return without_overlaps(outermost)
