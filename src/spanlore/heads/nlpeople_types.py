"""NLPeople's entity classification: a type for each given span, from its pieces and its form's."""

from collections.abc import Sequence

import numpy as np

from spanlore.features.arrays import Array, piece_sums
from spanlore.features.windows import Window
from spanlore.heads.base import NO_ENTITY, Head, softmax
from spanlore.text.document import Span


class NlpeopleTypes(Head):
    """Class 0 is for a given span that is no entity."""

    takes_spans = True

    def inputs(self, window: Window) -> dict[str, Array]:
        return {
            "span_sums": piece_sums(window, [span.pieces for span in window.given]),
            "form_sums": piece_sums(window, [span.form for span in window.given]),
        }

    def targets(self, window: Window, spans: Sequence[Span]) -> Array:
        classes = [NO_ENTITY, *self.labels]
        labels = {(span.first, span.last): span.label for span in spans}
        own = (labels.get((span.first, span.last), NO_ENTITY) for span in window.given)
        return np.array([classes.index(label) for label in own], dtype=np.int64)

    def decode(self, window: Window, outputs: Sequence[Array]) -> list[Span]:
        classes = [NO_ENTITY, *self.labels]
        return [
            Span(*span[:2], classes[row.argmax()], float(row.max()))._replace(
                alternatives=self.alternatives(row[1:])
            )
            for span, row in zip(window.given, softmax(outputs[0]), strict=False)
        ]
