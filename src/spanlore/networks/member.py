"""A member's networks: an encoder, a head, and perhaps a rescorer."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

from spanlore.heads.head import Head, HeadName
from spanlore.networks.clac import ClacSequence, ClacSpan
from spanlore.networks.crf import Crf
from spanlore.networks.encoder import Encoder
from spanlore.networks.head import HeadNetwork
from spanlore.networks.linking_rescorer import LinkingRescorer
from spanlore.networks.nlpeople import NlpeopleSpans, NlpeopleTypes
from spanlore.networks.open_span import ExitEncoder, OpenSpan, TypeReader
from spanlore.networks.rescorer import Rescorer
from spanlore.networks.word_span import WordSpan

NETWORKS: dict[HeadName, type[HeadNetwork]] = {
    "clac-sequence": ClacSequence,
    "clac-span": ClacSpan,
    "crf": Crf,
    "nlpeople-spans": NlpeopleSpans,
    "nlpeople-types": NlpeopleTypes,
    "open-span": OpenSpan,
    "word-span": WordSpan,
}


class MemberNetwork(nn.Module):
    """Holds the weights, which a back end runs part by part. `codec` is the head's NumPy side."""

    def __init__(
        self, encoder: Encoder, head: Head, dropout: float = 0.0, *, rescores: bool = False
    ) -> None:
        super().__init__()
        self.codec = head
        is_plain = head.is_open and not isinstance(encoder, ExitEncoder)
        self.encoder = ExitEncoder(encoder) if is_plain else encoder
        self.types = TypeReader(encoder.size, head.settings.hidden_size) if head.is_open else None
        self.dropout = nn.Dropout(dropout)
        self.head = NETWORKS[head.settings.head](head, encoder.size)
        size = encoder.embeddings.embedding_dim
        self.rescorer: Rescorer | None = None
        if rescores and head.is_open:
            hidden = head.settings.hidden_size
            self.rescorer = LinkingRescorer(size, len(head.labels), encoder.size, hidden)
        elif rescores:
            self.rescorer = Rescorer(size, len(head.labels))

    def inherit(self, parent: "MemberNetwork") -> None:
        """Start from a trained network's head and rescorer, as far as they fit these labels."""
        labels = self.codec.labels, parent.codec.labels
        if self.head.label_axes or labels[0] == labels[1]:
            inherit(self.head, parent.head, labels, self.head.label_axes)
        if self.types and parent.types:
            self.types.load_state_dict(parent.types.state_dict())
        if self.rescorer and parent.rescorer:
            inherit(self.rescorer, parent.rescorer, labels, self.rescorer.label_axes)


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
