"""Scoring predictions as the MultiCoNER II shared task does, with breakdowns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.scoring.links import LinkScore, link_score
from spanlore.scoring.measures import (
    Difference,
    Pair,
    Score,
    by_type,
    f1_differences,
    f1_intervals,
    macro,
    micro,
    relabelled,
)
from spanlore.scoring.outcomes import pair_up
from spanlore.text.document import Document
from spanlore.text.groups import group_of, has_groups


@dataclass(frozen=True)
class Evaluation:
    """All scores of one comparison. A breakdown that does not apply is empty or `None`."""

    macro: Score
    micro: Score
    unlabelled: Score
    types: Mapping[str, Score]
    sentences: int
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    coarse: "Evaluation | None" = None
    subsets: Mapping[str, "Evaluation"] = field(default_factory=dict)
    languages: Mapping[str, "Evaluation"] = field(default_factory=dict)
    differences: Mapping[str, Difference] = field(default_factory=dict)
    links: LinkScore | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `spanlore evaluate --json` prints."""
        record: dict[str, Any] = {
            name: asdict(getattr(self, name)) for name in ("macro", "micro", "unlabelled")
        }
        for name, interval in self.intervals.items():
            record[name]["interval"] = list(interval)
        record["types"] = {label: asdict(score) for label, score in self.types.items()}
        record["sentences"] = self.sentences
        if self.coarse:
            record["coarse"] = self.coarse.to_dict()
        for name, parts in (("subsets", self.subsets), ("languages", self.languages)):
            if parts:
                record[name] = {key: part.to_dict() for key, part in parts.items()}
        if self.differences:
            record["differences"] = {name: asdict(each) for name, each in self.differences.items()}
        if self.links:
            record["links"] = asdict(self.links)
        return record


def evaluate(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    against: Iterable[Document] | None = None,
    resamples: int = 1000,
) -> Evaluation:
    if against is not None and resamples < 100:
        raise SpanloreError(
            "Comparing two systems needs the bootstrap. Give 100 resamples or more."
        )
    gold = list(gold)
    if not gold:
        raise SpanloreError("There are no gold sentences to score against. Check the file.")
    predicted = list(predicted)
    pairs = pair_up(gold, predicted)
    others = None if against is None else pair_up(gold, list(against))
    whole = _evaluation(pairs)
    groups = {label: group_of(label) for label in whole.types}
    subsets = ["noisy" if document.meta.get("noisy") is True else "clean" for document in gold]
    return replace(
        whole,
        intervals=f1_intervals(pairs, resamples) if resamples else {},
        coarse=_evaluation(relabelled(pairs, groups)) if has_groups(set(groups)) else None,
        subsets=_parts(pairs, subsets) if any("noisy" in each.meta for each in gold) else {},
        languages=_parts(pairs, [document.lang for document in gold]),
        differences=f1_differences(pairs, others, resamples) if others else {},
        links=link_score(gold, predicted),
    )


def _evaluation(pairs: Sequence[Pair]) -> Evaluation:
    types = by_type(pairs)
    unlabelled = micro(by_type(relabelled(pairs, dict.fromkeys(types, ""))))
    return Evaluation(macro(types), micro(types), unlabelled, types, len(pairs))


def _parts(pairs: Sequence[Pair], keys: Sequence[str | None]) -> dict[str, Evaluation]:
    parts = defaultdict(list)
    for pair, key in zip(pairs, keys, strict=True):
        if key is not None:
            parts[key].append(pair)
    return {key: _evaluation(parts[key]) for key in sorted(parts)}
