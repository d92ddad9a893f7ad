"""A stage's table of dev scores, as in Elkaref et al. 2023, and its seeds that collapsed."""

import logging
from collections.abc import Mapping, Sequence

from spanlore.features.contexts.query import NOT_PASTED
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Combine, StageReport
from spanlore.scoring.evaluation import evaluate
from spanlore.training.data import TrainingData
from spanlore.training.members import Members, survivors
from spanlore.training.retrieval import empty_share

_COLLAPSED = 0.5  # Of the best score in the stage.

logger = logging.getLogger(__name__)


def stage_report(
    members: Members,
    trained: Mapping[str, ModelFolder | None],
    combine: Combine,
    data: TrainingData,
) -> StageReport:
    """A context's row averages its seeds, and the row `pooled` is the stage's own answer."""

    def scores(voters: Sequence[ModelFolder], how: Combine) -> dict[str, float]:
        predicted = members.predict(voters, how, data.dev_inputs, data)
        whole = evaluate(data.dev, predicted, resamples=0)
        languages = whole.languages if len(whole.languages) > 1 else {}
        parts = {**languages, **whole.subsets, "all": whole}
        return {name: part.macro.f1 for name, part in parts.items()}

    folders, by_context = survivors(trained.values()), dict[str, list[ModelFolder]]()
    for folder in folders:
        by_context.setdefault(folder.manifest.member.context.context, []).append(folder)
    rows = {context: scores(seeds, "average") for context, seeds in by_context.items()}
    empty = {
        context: empty_share(first.inputs(first.manifest.member), data.dev_inputs, data.retriever)
        for context, (first, *_) in by_context.items()
        if context not in NOT_PASTED
    }
    return StageReport(
        scores=rows | {"pooled": scores(folders, combine)},
        empty=empty,
        collapsed=_collapsed(trained),
    )


def _collapsed(trained: Mapping[str, ModelFolder | None]) -> list[str]:
    scores = {name: each.manifest.member.run.score for name, each in trained.items() if each}
    best, messages = max(scores.values()), []
    for name in trained:
        if name not in scores:
            messages.append(f"{name} collapsed: its loss was not finite, and it is left out.")
        elif scores[name] <= _COLLAPSED * best:
            messages.append(
                f"{name} collapsed: it scores {100 * scores[name]:.1f} on dev, where the stage's "
                f"best scores {100 * best:.1f}. It still votes."
            )
            logger.warning("%s", messages[-1])
    return messages
