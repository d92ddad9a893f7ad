"""How far F1 would move on another sample of as many sentences."""

from collections.abc import Sequence

import numpy as np

from spanlore.scoring.measures import Pair


def f1_intervals(pairs: Sequence[Pair], resamples: int) -> dict[str, tuple[float, float]]:
    """95% percentile intervals of macro and micro F1. The same input gives the same interval."""
    labels: dict[str, int] = {}
    mentions = [
        (sentence, labels.setdefault(mention[2], len(labels)), mention in shared)
        for sentence, pair in enumerate(pairs)
        for shared in [pair.gold & pair.predicted]
        for mention in (*sorted(pair.gold), *sorted(pair.predicted))
    ]
    sentences, types, is_correct = np.array(mentions, dtype=np.int64).reshape(-1, 3).T
    random = np.random.default_rng(0)
    samples = np.zeros((resamples, 2))
    for sample in samples:
        drawn = np.bincount(random.integers(len(pairs), size=len(pairs)), minlength=len(pairs))
        # A correct mention stands in gold and in prediction, so F1 is simply hits / totals.
        totals = np.bincount(types, drawn[sentences])
        hits = np.bincount(types, drawn[sentences] * is_correct)
        if totals.any():
            sample[:] = (hits[totals > 0] / totals[totals > 0]).mean(), hits.sum() / totals.sum()
    low, high = np.percentile(samples, [2.5, 97.5], axis=0).tolist()
    return {"macro": (low[0], high[0]), "micro": (low[1], high[1])}
