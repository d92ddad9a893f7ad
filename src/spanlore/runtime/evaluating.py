"""The public `evaluate`, which takes data sets as well as documents."""

from spanlore.corpus.datasets import Documents, as_documents
from spanlore.scoring import evaluation


def evaluate(
    gold: Documents,
    predicted: Documents,
    *,
    against: Documents | None = None,
    resamples: int = 1000,
) -> evaluation.Evaluation:
    """Score `predicted` against `gold`, sentence by sentence in order.

    With another system's predictions as `against`, `differences` says whether the two differ.
    `resamples` sizes the bootstrap behind that and the 95% intervals of F1; 0 leaves them out.
    """
    return evaluation.evaluate(
        as_documents(gold, labelled=True),
        as_documents(predicted, labelled=True),
        against=None if against is None else as_documents(against, labelled=True),
        resamples=resamples,
    )
