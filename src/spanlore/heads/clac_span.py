"""CLaC's span head: one class for every span of pieces, of any width."""

from collections.abc import Sequence

import numpy as np

from spanlore.features.arrays import IGNORED, Array
from spanlore.features.windows import Window
from spanlore.heads.base import Head, softmax
from spanlore.heads.clac_decoding import to_pieces, to_words
from spanlore.text.document import Span


class ClacSpan(Head):
    """Cell [b, e] is the span from piece b to piece e. Class 0 is the negative class."""

    def targets(self, window: Window, spans: Sequence[Span]) -> Array:
        targets = np.full((len(window.ids),) * 2, IGNORED, dtype=np.int64)
        targets[_all_spans(window)] = 0
        for first, last, label, *_ in to_pieces(window, spans):
            targets[first, last] = self.labels.index(label) + 1
        return targets

    def decode(self, window: Window, outputs: Sequence[Array]) -> list[Span]:
        firsts, lasts = _all_spans(window)
        scores = outputs[0][firsts, lasts]
        classes = scores.argmax(axis=-1)
        spans = (
            Span(
                int(firsts[at]),
                int(lasts[at]),
                self.labels[classes[at] - 1],
                float(softmax(scores[at]).max()),
            )
            for at in np.flatnonzero(classes)
        )
        return to_words(window, spans)


def _all_spans(window: Window) -> tuple[Array, Array]:
    start, stop = window.bounds[0], window.bounds[-1]
    firsts, lasts = np.triu_indices(stop - start)
    return firsts + start, lasts + start
