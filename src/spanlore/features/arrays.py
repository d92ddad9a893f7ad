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


def word_means(window: Window) -> Array:
    """The matrix [words, pieces] that turns piece vectors into each word's mean vector."""
    bounds = np.array(window.bounds)[:, None]
    positions = np.arange(len(window.ids))
    belongs = (bounds[:-1] <= positions) & (positions < bounds[1:])
    return np.asarray(belongs / np.diff(bounds, axis=0), dtype=np.float32)


def pad(arrays: Sequence[Array], fill: int = 0) -> Array:
    """Stack arrays along a new first axis, filling each axis up to the longest."""
    shape = np.max([array.shape for array in arrays], axis=0)
    batch = np.full((len(arrays), *shape), fill, dtype=arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch
