"""CLaC's sequence head: one BIO tag for every piece."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from spanlore.corpus.tags import bio_tags, spans_from_tags, tags_from_spans
from spanlore.features.arrays import IGNORED, Array
from spanlore.features.windows import Window
from spanlore.heads.base import Head, softmax
from spanlore.heads.clac_decoding import to_pieces, to_words
from spanlore.text.document import Span


class ClacSequence(Head):
    """A span's probability is the mean of those of its pieces' tags."""

    @cached_property
    def tags(self) -> list[str]:
        return bio_tags(self.labels)

    def targets(self, window: Window, spans: Sequence[Span]) -> Array:
        tags = tags_from_spans(to_pieces(window, spans), len(window.ids))
        targets = np.array([self.tags.index(tag) for tag in tags], dtype=np.int64)
        targets[: window.bounds[0]] = targets[window.bounds[-1] :] = IGNORED
        return targets

    def decode(self, window: Window, outputs: Sequence[Array]) -> list[Span]:
        start, stop = window.bounds[0], window.bounds[-1]
        probabilities = softmax(outputs[0][start:stop])
        best = probabilities.max(axis=-1)
        spans = spans_from_tags(self.tags[tag] for tag in probabilities.argmax(axis=-1))
        scored = (
            Span(first, last, label, float(best[first : last + 1].mean())).shifted(start)
            for first, last, label, *_ in spans
        )
        return to_words(window, scored)
