"""NLPeople's span extraction: B, I or O for each word, which is the sum of its pieces."""

from collections.abc import Sequence

import numpy as np

from spanlore.corpus.tags import bio_tags, spans_from_tags, tags_from_spans
from spanlore.features.arrays import Array, word_sums
from spanlore.features.windows import Window
from spanlore.heads.base import Head, softmax
from spanlore.text.document import Span


class NlpeopleSpans(Head):
    """In a first stage there is one label. A span's probability is the mean of its tags'."""

    def inputs(self, window: Window) -> dict[str, Array]:
        return {"word_sums": word_sums(window)}

    def targets(self, window: Window, spans: Sequence[Span]) -> Array:
        known, tags = bio_tags(self.labels), tags_from_spans(spans, window.word_count)
        return np.array([known.index(tag) for tag in tags], dtype=np.int64)

    def decode(self, window: Window, outputs: Sequence[Array]) -> list[Span]:
        known, probabilities = bio_tags(self.labels), softmax(outputs[0][: window.word_count])
        best = probabilities.max(axis=-1)
        return [
            span._replace(probability=float(best[span.first : span.last + 1].mean()))
            for span in spans_from_tags(known[tag] for tag in probabilities.argmax(axis=-1))
        ]
