"""What became of each gold entity, and which predicted ones answer to none."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from spanlore.scoring.pairing import letters_before
from spanlore.text.document import Document, Entity


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_EDGES = "wrong edges"
    WRONG_TYPE = "wrong type"
    CORRECT = "correct"


@dataclass(frozen=True)
class Outcome:
    """A gold entity with the predicted ones that overlap it, or one of those that overlaps none."""

    sentence: int
    document: Document
    gold: Entity | None
    predicted: Sequence[Entity]

    @property
    def subject(self) -> Entity:
        return self.gold or self.predicted[0]

    @property
    def kind(self) -> Kind:
        if self.gold is None or not self.predicted:
            return Kind.MISSED if self.gold else Kind.SPURIOUS
        first = self.predicted[0]
        if (first.start, first.end) != (self.gold.start, self.gold.end):
            return Kind.WRONG_EDGES
        return Kind.CORRECT if first.label == self.gold.label else Kind.WRONG_TYPE


def outcomes(gold: Sequence[Document], predicted: Sequence[Document]) -> Iterator[Outcome]:
    """The documents are those that `evaluate` has paired. Offsets point into the gold's texts."""
    for number, (document, answer) in enumerate(zip(gold, predicted, strict=True), 1):
        found = sorted(_moved(answer, document), key=lambda entity: entity.start)
        starts, ends = [each.start for each in found], [each.end for each in found]
        unmatched = set(range(len(found)))
        for entity in document.entities:
            first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
            unmatched.difference_update(range(first, stop))
            yield Outcome(number, document, entity, found[first:stop])
        yield from (Outcome(number, document, None, [found[at]]) for at in sorted(unmatched))


def confusions(judged: Iterable[Outcome]) -> Counter[tuple[str | None, str | None]]:
    """Counts of gold and predicted labels. Only equal edges meet; the others meet `None`."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    stray = set()
    for each in judged:
        if each.kind in (Kind.CORRECT, Kind.WRONG_TYPE):
            counts[each.subject.label, each.predicted[0].label] += 1
            continue
        if each.gold:
            counts[each.gold.label, None] += 1
        stray |= {(each.sentence, entity) for entity in each.predicted}
    return counts + Counter((None, entity.label) for _, entity in stray)


def _moved(answer: Document, gold: Document) -> Iterator[Entity]:
    """The answer's entities in the gold's text, which may be spaced differently."""
    if answer.text == gold.text:
        yield from answer.entities
        return
    own, others = letters_before(answer), letters_before(gold)
    for entity in answer.entities:
        start = bisect_right(others, own[entity.start]) - 1
        end = bisect_left(others, own[entity.end])
        yield replace(entity, start=start, end=end, text=gold.text[start:end])
