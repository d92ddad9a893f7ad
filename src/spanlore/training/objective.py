"""A batch's loss: the head's and the rescorer's, from labelled sentences or from mentions."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.features.windows import IGNORED, Array, Subwords
from spanlore.linking.linker import Linker
from spanlore.networks.member import MemberNetwork
from spanlore.networks.open_span import ExitEncoder
from spanlore.runtime.pipeline import Steps, run_pipeline
from spanlore.runtime.torch_backend import TorchBackend
from spanlore.training import mention_loss as losses
from spanlore.training.batches import Example
from spanlore.training.keeping.distillation import KeptModel
from spanlore.training.link_loss import invented_link_loss, rescorer_loss
from spanlore.training.partial_labels import known_targets
from spanlore.training.recipe import Recipe
from spanlore.training.simulated_kbs import TrainingLinker
from spanlore.training.type_space import TypeSpace

_TYPE_WEIGHT, _LABEL_WEIGHT, _DRIFT_WEIGHT = 0.25, 0.5, 50.0
_DRIFT_SHARE = 0.4  # Of the batches. A pass through the encoder costs much, however short it is.
_PIECES = 24  # The loss of mentions is that for so many pieces, about a sentence's.


class Objective(nn.Module):
    """It is a module because distributed training wraps one call of `forward`.

    The rescorer gets the tagger's scores as plain arrays, so no gradient passes back through them,
    and the tagger never comes to depend on knowledge.
    """

    def __init__(
        self,
        network: MemberNetwork,
        subwords: Subwords,
        linker: Linker | None,
        recipe: Recipe,
        space: TypeSpace | None = None,
        kept: KeptModel | None = None,
    ) -> None:
        super().__init__()
        self.network, self._subwords, self._linker = network, subwords, linker
        self._recipe, self._space, self._kept = recipe, space, kept

    def forward(self, batch: Sequence[Example], seed: float) -> Tensor:
        """Processes that share a batch have one `seed`, so that none has more steps to take."""
        network, chance = self.network, random.Random(seed)
        fast = network.codec.is_open and chance.random() < self._recipe.early_exit
        # Mentions are so many that dropout would only cost time.
        network.encoder.train(batch[0].annotated is None)
        if self._kept:
            self._kept.disable_dropout(network)
        backend, windows = TorchBackend(network, fast=fast), [each.window for each in batch]
        # Look-ups cost more than the networks do, and the rescorer needs far fewer examples.
        recipe = self._recipe
        share = recipe.linked_mentions if batch[0].annotated else recipe.linked_sentences
        is_linked = share == 1 or chance.random() < share
        sources = self._linker if network.rescorer and is_linked else None
        linker = sources and TrainingLinker(sources, batch)
        steps = run_pipeline(windows, backend, network.codec, self._subwords, linker, decodes=False)
        if batch[0].annotated is None:
            targets = [known_targets(network.codec, e.window, e.spans, e.is_partial) for e in batch]
            loss = self._of_labelled(batch, targets, steps, backend)
            if self._kept:
                loss = loss + self._kept.loss(network, batch, targets, steps, chance, fast=fast)
            return loss
        assert self._space and isinstance(network.encoder, ExitEncoder)
        loss = self._of_mentions(batch, steps, chance)
        if self._recipe.freeze_tagger or chance.random() > _DRIFT_SHARE:
            return loss
        return loss + _DRIFT_WEIGHT * self._space.drift(network.encoder, chance, fast=fast)

    def _of_labelled(
        self,
        batch: Sequence[Example],
        targets: Sequence[Array],
        steps: Steps,
        backend: TorchBackend,
    ) -> Tensor:
        network = self.network
        loss = network.head.loss(steps.head_outputs.tensors, backend.padded(targets, IGNORED))
        rescored = [
            np.where(evidence.affected, own[list(evidence.rows)], IGNORED)
            for own, found in zip(targets, steps.evidence, strict=True)
            for evidence in found
        ]
        if network.rescorer and rescored:
            outputs = steps.rescorer_outputs.tensors
            loss = loss + network.rescorer.loss(outputs, backend.padded(rescored, IGNORED))
            if network.codec.is_open:
                invented = [
                    (evidence, np.flatnonzero(own > 0).tolist() if example.real_name else [])
                    for example, own, found in zip(batch, targets, steps.evidence, strict=True)
                    for evidence in found
                ]
                loss = loss + invented_link_loss(outputs[3], invented)
        return loss

    def _of_mentions(self, batch: Sequence[Example], steps: Steps, chance: random.Random) -> Tensor:
        network, space = self.network, self._space
        assert space and network.types
        sentences = [each.annotated for each in batch if each.annotated]
        scores, odds, hidden = steps.head_outputs.tensors
        targets = [
            losses.targets_of(sentence, own, network.codec.labels, space.noun_labels)
            for sentence, own in zip(sentences, steps.proposals, strict=True)
        ]
        loss = losses.mention_loss(odds, targets)
        if space.noun_labels:
            allowed = [each.allowed for each in targets]
            loss = loss + _LABEL_WEIGHT * losses.partial_label_loss(scores, allowed)
        if spans := losses.typed_spans(sentences, steps.proposals, targets, space):
            vectors = losses.span_vectors(spans, steps.proposals, hidden, steps.pieces.tensors[0])
            own = odds[tuple(torch.tensor([each[:2] for each in spans]).T)]
            types = losses.type_targets(spans, space, network.types, chance)
            loss = loss + _TYPE_WEIGHT * losses.type_loss(types, vectors, own)
            if steps.rescorer_outputs.tensors:
                loss = loss + rescorer_loss(sentences, targets, steps, spans, types)
        return loss * _PIECES / sum(len(each.window.ids) for each in batch)
