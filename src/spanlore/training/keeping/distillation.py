"""The loss that holds a model to a frozen copy of itself, wherever the labels say nothing."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlore.features.cases import Case
from spanlore.features.windows import IGNORED, Array, WindowCutter, pad, piece_ids
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.pipeline import Steps, encode, propose, rescore
from spanlore.runtime.torch_backend import TorchBackend
from spanlore.text.words import split_words
from spanlore.training.batches import Example

_PIECE_WEIGHT, _TYPE_WEIGHT = 30.0, 30.0
_TYPE_SHARE, _TYPES = 0.25, 24  # This share of the batches also embeds so many names of types.


class KeptModel:
    """`old` is the model before training. If it types by name, `kinds` stand for such names.

    Each term is 0 while the two models agree, and is a mean over the batch's windows.
    """

    def __init__(self, old: MemberNetwork, cutter: WindowCutter, kinds: Sequence[str]) -> None:
        self._old, self._cutter, self._kinds = old.eval().requires_grad_(False), cutter, kinds

    @staticmethod
    def disable_dropout(network: MemberNetwork) -> None:
        """Dropout would make the two differ even where no weight has moved."""
        for part in (network.encoder, network.dropout, network.rescorer or nn.Identity()):
            part.eval()

    def loss(
        self,
        network: MemberNetwork,
        batch: Sequence[Example],
        targets: Sequence[Array],
        steps: Steps,
        chance: random.Random,
        *,
        fast: bool,
    ) -> Tensor:
        """`steps` are those of `network`. The old model answers each ignored target."""
        old, windows = self._old, [each.window for each in batch]
        backend = TorchBackend(old, fast=fast)
        pieces = encode(windows, backend, old.codec)
        proposals, outputs = propose(windows, pieces, backend, old.codec)
        classes = [0, *(network.codec.labels.index(label) + 1 for label in old.codec.labels)]
        is_left = backend.padded([own == IGNORED for own in targets])
        ours, theirs = steps.head_outputs.tensors, outputs.tensors
        logs = ours[0].float().log_softmax(-1)[..., classes]
        loss = _divergences(logs, theirs[0])[is_left].sum()
        if old.codec.is_open:
            loss = loss + _of_mentions(ours[1][is_left], theirs[1][is_left])
            loss = loss + (_distances(ours[2], theirs[2]) * theirs[1].sigmoid())[is_left].sum()
        replayed = [np.full(len(e.window.ids), e.is_partial and not e.spans) for e in batch]
        moves = _distances(steps.pieces.tensors[0], pieces.tensors[0]) / pieces.tensors[0].shape[1]
        loss = loss + _PIECE_WEIGHT * moves[backend.padded(replayed)].sum()
        if steps.rescorer_outputs.tensors:
            subwords = self._cutter.subwords
            _, rescored = rescore(proposals, steps.evidence, backend, old.codec, subwords)
            loss = loss + _of_rescorer(steps, rescored.tensors, targets, classes)
        mean: Tensor = loss / len(batch)
        if self._kinds and chance.random() < _TYPE_SHARE:
            return mean + _TYPE_WEIGHT * self._of_types(network, chance, fast=fast)
        return mean

    def _of_types(self, network: MemberNetwork, chance: random.Random, *, fast: bool) -> Tensor:
        """How far the encoder has moved on names of types. The type reader does not change."""
        inputs = []
        for kind in chance.choices(self._kinds, k=_TYPES):
            words = [kind[start:end] for start, end in split_words(kind)] or [kind]
            ids = piece_ids(self._cutter.cut(words[-chance.randint(1, 3) :])[0])
            inputs.append({"ids": ids, "cases": np.full_like(ids, Case.TYPE)})
        backends = [TorchBackend(each, fast=fast) for each in (network, self._old)]
        ours, theirs = (backend.encode(inputs).tensors[0] for backend in backends)
        is_piece = backends[0].padded([each["ids"] >= 0 for each in inputs])
        return _distances(ours, theirs)[is_piece].mean()


def _of_rescorer(
    steps: Steps, theirs: Sequence[Tensor], targets: Sequence[Array], classes: Sequence[int]
) -> Tensor:
    """Scores, and the entries' types; and where the rescorer gives them, links and votes."""
    ours = steps.rescorer_outputs.tensors
    found = [(own, e) for own, each in zip(targets, steps.evidence, strict=True) for e in each]
    masks = (
        [(own[list(each.rows)] == IGNORED) & each.affected for own, each in found],
        [np.ones(len(each.rows), dtype=bool) for _, each in found],
        [np.ones(len(each.described) + 1, dtype=bool) for _, each in found],
    )
    is_left, is_span, is_entry = (torch.from_numpy(pad(m)).to(ours[0].device) for m in masks)
    loss = _divergences(ours[0].float().log_softmax(-1)[..., classes], theirs[0])[is_left].sum()
    kinds = _logs(ours[2])[..., [each - 1 for each in classes[1:]]]
    loss = loss + _divergences(kinds, _logs(theirs[2]))[is_entry].mean() * len(found)
    if len(ours) > 3:
        loss = loss + _divergences(_logs(ours[3]), _logs(theirs[3]))[is_span].sum()
        loss = loss + _distances(ours[4], theirs[4])[is_entry].sum()
        loss = loss + _of_mentions(ours[5][is_span], theirs[5][is_span])
    return loss


def _divergences(logs: Tensor, old_scores: Tensor) -> Tensor:
    """Kullback-Leibler along the last axis. Any probability that new classes take adds to it."""
    old = old_scores.float().log_softmax(-1)
    return (old.exp() * (old - logs)).sum(-1)


def _of_mentions(odds: Tensor, old_odds: Tensor) -> Tensor:
    ours, theirs = (torch.stack([each, torch.zeros_like(each)], -1) for each in (odds, old_odds))
    return _divergences(ours.float().log_softmax(-1), theirs).sum()


def _distances(vectors: Tensor, old: Tensor) -> Tensor:
    """The mean squared difference along the last axis."""
    return functional.mse_loss(vectors.float(), old.float(), reduction="none").mean(-1)


def _logs(probabilities: Tensor) -> Tensor:
    return (probabilities.float() + 1e-6).log()
