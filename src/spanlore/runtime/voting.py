"""A vote over predictions that were made earlier, perhaps by other systems."""

from collections.abc import Sequence
from dataclasses import replace

from spanlore.heads.votes import vote
from spanlore.scoring.pairing import letters_before, pair_up
from spanlore.text.document import Document, Span, entities_of


def vote_documents(
    texts: Sequence[Document], predictions: Sequence[Sequence[Document]]
) -> list[Document]:
    """`texts` with the entities voted for. The predictions may differ in spacing and case."""
    for each in predictions:
        pair_up(texts, each)
    return [_voted(text, own) for text, *own in zip(texts, *predictions, strict=True)]


def _voted(document: Document, predictions: Sequence[Document]) -> Document:
    """Spans are counted in the characters that are not spaces."""
    ballots = []
    for each in predictions:
        before = letters_before(each)
        spans = (
            Span(before[e.start], before[e.end] - 1, e.label, e.score, e.entry)
            for e in each.entities
        )
        ballots.append([span for span in spans if span.first <= span.last])
    text = document.text
    letters = [at for at, character in enumerate(text) if not character.isspace()]
    places = [(at, at + 1) for at in letters]
    return replace(document, entities=entities_of(text, places, vote(ballots)))
