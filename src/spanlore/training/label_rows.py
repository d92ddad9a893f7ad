"""Starting new labels from what a model that types by name already makes of their names."""

from collections.abc import Sequence

import numpy as np
import torch

from spanlore.corpus.datasets import sample
from spanlore.features.inputs import InputMaker
from spanlore.heads.open_span import log_sigmoid
from spanlore.networks.member import MemberNetwork
from spanlore.networks.open_span import OpenSpan
from spanlore.runtime.taggers import Tagger
from spanlore.runtime.torch_backend import TorchBackend
from spanlore.runtime.type_vectors import TypeEmbedder
from spanlore.text.document import Document
from spanlore.training.batches import training_sentences
from spanlore.typeset.definitions import TypeDefinition, TypeSet

_TEXTS, _WINDOWS = 200, 400
_UNLIKELY = 0.02  # The weight of a span that is no mention. Nearly all spans are none.
_RIDGE = 1.0


def start_from_names(
    network: MemberNetwork, labels: Sequence[str], inputs: InputMaker, texts: Sequence[Document]
) -> None:
    """Set these labels' output rows, so that each scores spans as its name does.

    A type's vector also reads the mean of a span's words, which an output row cannot. So each row
    is fitted to the type's log odds on the spans of some texts, by ridge regression.
    """
    if not labels:
        return
    assert isinstance(network.head, OpenSpan)
    tagger = Tagger(inputs, network.codec, lambda: TorchBackend(network.eval()))
    types = TypeEmbedder(tagger).asked(TypeSet(tuple(map(TypeDefinition, labels))), ()).vectors
    sentences = training_sentences(sample(texts, _TEXTS, 0))
    windows = [window for each in sentences for window in inputs.windows(each)][:_WINDOWS]
    found = tagger.run(windows, None, lambda steps: steps.proposals, decodes=False)
    vectors = np.concatenate([each.span_vectors(np.arange(len(each.firsts))) for each in found])
    mentions = log_sigmoid(np.concatenate([each.mention_odds for each in found]))[:, None]

    output = network.head.output
    hidden = np.column_stack([vectors[:, : output.in_features], np.ones(len(vectors))])
    weighted = hidden * (_UNLIKELY + np.exp(mentions))
    changes = np.linalg.solve(
        weighted.T @ hidden + _RIDGE * np.eye(hidden.shape[1]),
        weighted.T @ (types.fits(vectors) + mentions),
    )
    rows = [network.codec.labels.index(label) + 1 for label in labels]
    with torch.no_grad():  # Row 0 is "no entity", against which the odds count.
        output.weight[rows] = output.weight[0] + output.weight.new_tensor(changes[:-1].T)
        output.bias[rows] = output.bias[0] + output.bias.new_tensor(changes[-1])
