"""Windows as NumPy arrays, alone and in padded batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spanlore.features.windows import Window

Array = NDArray[Any]
IGNORED = -100  # The target of padding and of control tokens, which the losses pass over.


def piece_ids(window: Window) -> Array:
    return np.array(window.ids, dtype=np.int64)


def piece_sums(window: Window, runs: Sequence[range]) -> Array:
    """The matrix [runs, pieces] that turns piece vectors into the sum over each run of them."""
    sums = np.zeros((len(runs), len(window.ids)), dtype=np.float32)
    for row, run in zip(sums, runs, strict=True):
        row[run.start : run.stop] = 1
    return sums


def word_sums(window: Window) -> Array:
    """The matrix [words, pieces] that turns piece vectors into each word's sum."""
    bounds = np.array(window.bounds)[:, None]
    positions = np.arange(len(window.ids))
    return np.asarray((bounds[:-1] <= positions) & (positions < bounds[1:]), dtype=np.float32)


def word_means(window: Window) -> Array:
    sums = word_sums(window)
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))


def pad(arrays: Sequence[Array], fill: int = 0) -> Array:
    """Stack arrays along a new first axis, filling each axis up to the longest."""
    shape = np.max([array.shape for array in arrays], axis=0)
    batch = np.full((len(arrays), *shape), fill, dtype=arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch
