"""Carrying a trained network's weights over to one with other labels."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn


def inherit(
    network: nn.Module,
    parent: nn.Module,
    labels: tuple[Sequence[str], Sequence[str]],
    label_axes: Mapping[str, int],
) -> None:
    """`labels` are the network's and the parent's, which lie at the end of each axis named.

    A label of the same name keeps its weights, and a new one starts as the mean of the old ones.
    So what marked any entity still does. Other weights are copied as far as their rows reach.
    """
    ours, theirs = labels
    weights = network.state_dict()
    for name, old in parent.state_dict().items():
        if (axis := label_axes.get(name)) is not None:
            rows = old.movedim(axis, 0)
            others, known = (
                rows[: -len(theirs)],
                dict(zip(theirs, rows[-len(theirs) :], strict=True)),
            )
            mean = rows[-len(theirs) :].mean(0)
            added = torch.stack([known.get(label, mean) for label in ours])
            old = torch.cat([others, added]).movedim(0, axis)
        shared = min(len(old), len(weights[name]))
        weights[name][:shared] = old[:shared]
