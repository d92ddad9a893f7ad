"""Precision, recall and F1 over entities, which need exact edges and type to be correct."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

Mention = tuple[int, int, str]


class Pair(NamedTuple):
    """One sentence's gold and predicted mentions, counted in the same units."""

    gold: frozenset[Mention]
    predicted: frozenset[Mention]


@dataclass(frozen=True)
class Score:
    """Fractions from 0 to 1, with the numbers of gold (`support`), predicted and correct."""

    precision: float
    recall: float
    f1: float
    support: int
    predicted: int
    correct: int


def score(support: int, predicted: int, correct: int) -> Score:
    return Score(
        precision=correct / predicted if predicted else 0.0,
        recall=correct / support if support else 0.0,
        f1=2 * correct / (support + predicted) if correct else 0.0,
        support=support,
        predicted=predicted,
        correct=correct,
    )


def by_type(pairs: Sequence[Pair]) -> dict[str, Score]:
    """A score for every type that is in gold or prediction."""
    gold = Counter(label for pair in pairs for *_, label in pair.gold)
    predicted = Counter(label for pair in pairs for *_, label in pair.predicted)
    correct = Counter(label for pair in pairs for *_, label in pair.gold & pair.predicted)
    return {
        label: score(gold[label], predicted[label], correct[label])
        for label in sorted(gold | predicted)
    }


def micro(types: Mapping[str, Score]) -> Score:
    scores = types.values()
    return score(
        sum(each.support for each in scores),
        sum(each.predicted for each in scores),
        sum(each.correct for each in scores),
    )


def macro(types: Mapping[str, Score]) -> Score:
    total = micro(types)
    scores = list(types.values()) or [total]
    return Score(
        fmean(each.precision for each in scores),
        fmean(each.recall for each in scores),
        fmean(each.f1 for each in scores),
        total.support,
        total.predicted,
        total.correct,
    )


def relabelled(pairs: Iterable[Pair], labels: Mapping[str, str]) -> list[Pair]:
    def rename(mentions: frozenset[Mention]) -> frozenset[Mention]:
        return frozenset((start, end, labels[label]) for start, end, label in mentions)

    return [Pair(rename(pair.gold), rename(pair.predicted)) for pair in pairs]
