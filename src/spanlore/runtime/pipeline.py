"""The path of a sentence: encode, propose, retrieve, rescore, decode.

`run_pipeline` takes these steps for tagging and for training.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from spanlore.features.windows import Array, Subwords, Window
from spanlore.heads.head import Head
from spanlore.linking.evidence import Evidence, Proposals, Rescored
from spanlore.linking.linker import Retrieves
from spanlore.text.document import Span
from spanlore.typeset.decoding import AskedTypes


class Outputs(NamedTuple):
    """A network's outputs for a batch: `rows[i]` are the arrays of input `i`, perhaps padded.

    PyTorch also gives its batched `tensors`, through which training takes gradients.
    """

    rows: Sequence[Sequence[Array]] = ()
    tensors: Sequence[Any] = ()


class Backend(Protocol):
    """Runs a member's three networks on arrays. No input changes another's outputs."""

    threads: int

    def batches(self, lengths: Sequence[int]) -> Sequence[Sequence[int]]:
        """Which of the windows with these lengths are best run together."""

    def turn(self) -> AbstractContextManager[object]:
        """Held while a batch runs, so that callers who share the back end take turns."""

    def encode(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        """Vectors [pieces, size] from `Head.encoder_inputs`."""

    def read_types(self, embeddings: Array) -> Array:
        """The type reader's rows for embeddings [types, size]."""

    def score(self, pieces: Outputs, inputs: Sequence[dict[str, Array]]) -> Outputs:
        """The head's outputs, from the encoder's and from `Head.inputs`."""

    def rescore(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        """The rescorer's outputs, from `Head.rescorer_inputs`."""


class Steps(NamedTuple):
    """What the steps gave for a batch. Tagging reads `spans`, and the loss reads the outputs."""

    pieces: Outputs
    head_outputs: Outputs
    evidence: list[list[Evidence]]
    rescorer_outputs: Outputs
    proposals: list[Proposals]
    spans: list[list[Span]]


def run_pipeline(
    windows: Sequence[Window],
    backend: Backend,
    head: Head,
    subwords: Subwords,
    linker: Retrieves | None,
    asked: AskedTypes | None = None,
    *,
    decodes: bool = True,
) -> Steps:
    """Take a batch of windows through the five steps. Without a linker, two of them do nothing.

    Spans get the head's own labels, or the types `asked` for. Training and averaging need only the
    scores, and turn `decodes` off.
    """
    pieces = encode(windows, backend, head)
    proposals, head_outputs = propose(windows, pieces, backend, head)
    proposals = [_with_wanted(each, asked) for each in proposals] if linker else proposals
    evidence = retrieve(proposals, linker)
    proposals, rescorer_outputs = rescore(proposals, evidence, backend, head, subwords)
    spans = decode(proposals, head, asked) if decodes else []
    return Steps(pieces, head_outputs, evidence, rescorer_outputs, proposals, spans)


def encode(windows: Sequence[Window], backend: Backend, head: Head) -> Outputs:
    """Each window's vectors [pieces, size]."""
    return backend.encode([head.encoder_inputs(window) for window in windows])


def propose(
    windows: Sequence[Window], pieces: Outputs, backend: Backend, head: Head
) -> tuple[list[Proposals], Outputs]:
    """The head's scores for each window, from the sentence alone."""
    outputs = backend.score(pieces, [head.inputs(window) for window in windows])
    rows = zip(windows, outputs.rows, pieces.rows, strict=True)
    return [head.proposals(window, own, vectors) for window, own, (vectors,) in rows], outputs


def retrieve(proposals: Sequence[Proposals], linker: Retrieves | None) -> list[list[Evidence]]:
    """The candidate entries for each window's likeliest spans."""
    return linker.retrieve(proposals) if linker else [[] for _ in proposals]


def rescore(
    proposals: list[Proposals],
    evidence: list[list[Evidence]],
    backend: Backend,
    head: Head,
    subwords: Subwords,
) -> tuple[list[Proposals], Outputs]:
    """The proposals with new scores for the spans that have evidence, and with their links."""
    pairs = list(zip(proposals, evidence, strict=True))
    inputs = [head.rescorer_inputs(found, each, subwords) for each, own in pairs for found in own]
    if not inputs:
        return proposals, Outputs()
    outputs = backend.rescore(inputs)
    rows = iter(outputs.rows)
    rescored = [
        each.rescored([Rescored(found, *next(rows)) for found in own]) if own else each
        for each, own in pairs
    ]
    return rescored, outputs


def decode(
    proposals: Sequence[Proposals], head: Head, asked: AskedTypes | None = None
) -> list[list[Span]]:
    """Each window's spans, which do not overlap, with their entries."""

    def linked(span: Span, own: Proposals) -> Span:
        if not own.links:
            return span
        return span._replace(entry=own.entry(span.first, span.last, head.labels.index(span.label)))

    def spans(own: Proposals) -> list[Span]:
        is_labelled = asked is None or asked.types.keep
        found = (
            [linked(s, own) for s in head.decode(own.window, own.outputs)] if is_labelled else []
        )
        return asked.decode(own, found) if asked else found

    return list(map(spans, proposals))


def _with_wanted(proposals: Proposals, asked: AskedTypes | None) -> Proposals:
    """Spans that the caller gave, or that may be of a type asked for, are always looked up."""
    rows = [row for each in proposals.window.given for row in proposals.rows_of(*each[:2])]
    rows += asked.wanted(proposals) if asked else []
    return replace(proposals, wanted=rows) if rows else proposals
