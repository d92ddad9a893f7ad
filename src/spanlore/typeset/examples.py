"""Moving types' vectors towards their examples, without any change to the model."""

import numpy as np

from spanlore.features.windows import Array
from spanlore.heads.open_span import TypeVectors

PULL = 0.4  # The weight of the examples' mean embedding, beside that of the name.
STRENGTH = 2.0
_STEPS, _RATE = 60, 0.15


def with_examples(names: Array, examples: Array, owners: Array) -> Array:
    """The types' embeddings [types, size], given the examples' and the type [examples] of each."""
    shares = np.eye(len(names), dtype=np.float32)[owners]
    means = (shares / shares.sum(axis=0).clip(min=1)).T @ examples
    return unit(names + PULL * means)


def fitted(types: TypeVectors, spans: Array, owners: Array) -> TypeVectors:
    """A few steps of logistic regression on the examples' span vectors [examples, size].

    Each example is of its own type and of no other. A prior holds the types near where they were,
    and only differences among the examples count, so a type's other spans keep their scores.
    """
    truth = np.eye(len(types.biases), dtype=np.float32)[owners]
    centre = spans.mean(axis=0)
    spread = np.linalg.norm(spans - centre, axis=1).mean()
    if len(set(owners.tolist())) < 2 or not spread:
        return types
    directions = unit(spans - centre)
    likeness, start, shares = directions @ directions.T, types.fits(spans), np.zeros_like(truth)
    rate = min(_RATE, 4 / STRENGTH / np.abs(likeness).sum(axis=1).max())
    for _ in range(_STEPS):
        errors = truth - (1 + np.tanh((start + likeness @ shares) / 2)) / 2
        shares += rate * (STRENGTH * errors * truth.any(axis=0) - shares)
    change = shares.T @ directions / spread
    return types._replace(weights=types.weights + change, biases=types.biases - change @ centre)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6))
