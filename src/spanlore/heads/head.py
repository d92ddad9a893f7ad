"""What every head offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from spanlore.features.windows import Array, Subwords, Window, piece_ids
from spanlore.linking.evidence import Evidence, Proposals
from spanlore.linking.inputs import rescorer_inputs
from spanlore.text.document import Alternatives, Span

HeadName = Literal[
    "clac-sequence",
    "clac-span",
    "crf",
    "nlpeople-spans",
    "nlpeople-types",
    "open-span",
    "word-span",
]
SPAN_HEADS = ("open-span", "word-span")  # Our own, which alone read knowledge as vectors.
NO_ENTITY = ""  # The label with which a second stage turns a span down.
MIN_ALTERNATIVE = 0.001  # Runners-up are kept down to here, so that a group's types can be summed.


class HeadSettings(BaseModel):
    """The settings that shape a head. `join` is for `nlpeople-types`, the rest for our own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    head: HeadName = "word-span"
    max_width: int = Field(12, ge=1, le=256)
    hidden_size: int = Field(256, ge=1)
    min_probability: float = Field(0.5, gt=0, lt=1)
    join: Literal["concatenate", "product"] = "concatenate"


class Head(ABC):
    """Turns a window into its network's inputs and targets, and the outputs into spans.

    Arrays have no batch axis, and spans count words from the start of the window. A head that
    `takes_spans` is one of a second stage: it labels the window's given spans. One that
    `is_open` has the networks to type spans by name, and an early exit.
    """

    takes_spans = False
    is_open = False

    def __init__(self, labels: Sequence[str], settings: HeadSettings) -> None:
        self.labels = list(labels)
        self.settings = settings

    def encoder_inputs(self, window: Window) -> dict[str, Array]:
        """What the encoder takes, by its arguments' names."""
        return {"ids": piece_ids(window)}

    def inputs(self, window: Window) -> dict[str, Array]:
        """What the network takes after the encoder's vectors, by its arguments' names."""
        return {}

    def proposals(self, window: Window, outputs: Sequence[Array], pieces: Array) -> Proposals:
        """The network's outputs and the encoder's vectors [pieces, size], for the later steps."""
        return Proposals(window, outputs, pieces)

    def rescorer_inputs(
        self, evidence: Evidence, proposals: Proposals, subwords: Subwords
    ) -> dict[str, Array]:
        """What the rescorer takes, by its arguments' names."""
        return rescorer_inputs(evidence, proposals.scores, subwords)

    @abstractmethod
    def targets(self, window: Window, spans: Sequence[Span]) -> Array:
        """The class of each thing that the network scores."""

    @abstractmethod
    def decode(self, window: Window, outputs: Sequence[Array]) -> list[Span]:
        """Spans that do not overlap, in order. The outputs may be padded at their ends."""

    def alternatives(self, types: Array, winner: int) -> Alternatives:
        """The runners-up, best first, from the probabilities [labels]."""
        pairs = enumerate(types.tolist())
        ranked = sorted((-p, at) for at, p in pairs if p > MIN_ALTERNATIVE and at != winner)
        return tuple((self.labels[at], -negated) for negated, at in ranked)


def softmax(scores: Array) -> Array:
    """Scores [..., classes] to probabilities of the same shape."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
