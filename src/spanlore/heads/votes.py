"""One answer from those of several members."""

from collections import defaultdict
from collections.abc import Sequence

from spanlore.text.document import Link, Span


def vote(answers: Sequence[Sequence[Span]]) -> list[Span]:
    """Keep the spans whose edges more than half give, each with the type that most of those give.

    A tie goes to the higher mean score, and then to the earlier member. The result's score is the
    mean over all members, in which one that disagrees counts 0, and one without scores counts 1.
    Its entry is that of the first member that agrees and names one.
    """
    ballots: dict[tuple[int, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    entries: dict[tuple[int, int, str], Link | None] = {}
    for spans in answers:
        for first, last, label, probability, entry, _ in spans:
            entries[first, last, label] = entries.get((first, last, label)) or entry
            ballots[first, last][label].append(1.0 if probability is None else probability)
    kept = []
    for edges, labels in sorted(ballots.items()):
        if 2 * sum(map(len, labels.values())) > len(answers):
            label, scores = max(labels.items(), key=lambda each: (len(each[1]), sum(each[1])))
            kept.append(Span(*edges, label, sum(scores) / len(answers), entries[*edges, label]))
    return kept
