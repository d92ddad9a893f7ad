"""The loss of a batch from the file of mentions, where much is known only in part."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from spanlore.features.windows import Array, pad, word_means
from spanlore.heads.head import NO_ENTITY
from spanlore.linking.evidence import Proposals
from spanlore.networks.head import NEVER
from spanlore.networks.open_span import TypeReader
from spanlore.training.distant.records import Annotated
from spanlore.training.type_space import TypeSpace

_WRONG_SPANS = 0.3  # For each word, so many of the likeliest spans that are no mention are typed.
_NOISE = 0.3  # The length of the noise on a type's embedding, which stands for other wordings.
_HELD_WEIGHT = 2.0  # A few types hold among hundreds that do not.


class Targets(NamedTuple):
    """For each span of a sentence: `mentions` [spans] has its mention's number, or else -1.

    `allowed` [spans, classes] marks the model's own classes that it may have.
    """

    mentions: Array
    is_unknown: Array
    is_noun: Array
    allowed: Array

    @property
    def is_known(self) -> Array:
        """[spans]: whether it is known to be a mention or to be none."""
        return np.asarray((self.mentions >= 0) | ~(self.is_unknown | self.is_noun))


def targets_of(
    sentence: Annotated, proposals: Proposals, labels: Sequence[str], noun_labels: Sequence[str]
) -> Targets:
    firsts, lasts = proposals.firsts, proposals.lasts
    classes = np.array([NO_ENTITY, *labels])
    unknown = np.zeros(len(sentence.words) + 1)
    unknown[[at + 1 for at in sentence.unknown]] = 1
    unknown = unknown.cumsum()
    is_unknown, is_noun = unknown[lasts + 1] > unknown[firsts], np.zeros(len(firsts), dtype=bool)
    mentions = np.full(len(firsts), -1)
    allowed = np.zeros((len(firsts), len(classes)), dtype=bool)
    allowed[:, 0], allowed[is_unknown] = True, True

    def allow(rows: list[int], names: Sequence[str]) -> None:
        known = [name in names for name in classes.tolist()]
        allowed[rows] = known if any(known) else True

    for first, last in sentence.nouns:
        is_noun[rows := proposals.rows_of(first, last)] = True
        allow(rows, noun_labels)
    for number, mention in enumerate(sentence.mentions):
        mentions[rows := proposals.rows_of(mention.first, mention.last)] = number
        allow(rows, mention.labels)
    return Targets(mentions, is_unknown, is_noun, allowed)


def partial_label_loss(scores: Tensor, allowed: Sequence[Array]) -> Tensor:
    """-log of the probability of all allowed classes together, summed over spans."""
    is_allowed = torch.from_numpy(pad(allowed, 1)).to(scores.device)
    scores = scores.float()
    return (scores.logsumexp(-1) - scores.masked_fill(~is_allowed, NEVER).logsumexp(-1)).sum()


def mention_loss(odds: Tensor, targets: Sequence[Targets]) -> Tensor:
    is_mention = pad([each.mentions >= 0 for each in targets])
    is_known = pad([each.is_known for each in targets])
    truth, weights = (
        torch.from_numpy(each).to(odds.device).float() for each in (is_mention, is_known)
    )
    return functional.binary_cross_entropy_with_logits(
        odds.float(), truth, weights, reduction="sum"
    )


class TypedSpan(NamedTuple):
    """Row `row` of sentence `sentence`. With no types `held`, it is no mention."""

    sentence: int
    row: int
    held: Sequence[int] = ()
    is_noun: bool = False


def typed_spans(
    sentences: Sequence[Annotated],
    proposals: Sequence[Proposals],
    targets: Sequence[Targets],
    space: TypeSpace,
) -> list[TypedSpan]:
    """The mentions whose types are known, and the wrong spans that the model likes best."""
    spans = []
    for at, (sentence, own, target) in enumerate(zip(sentences, proposals, targets, strict=True)):
        for row in np.flatnonzero(target.mentions >= 0).tolist():
            if held := space.numbers(sentence.mentions[target.mentions[row]].types):
                spans.append(TypedSpan(at, row, held))
        wrong = np.flatnonzero((target.mentions < 0) & ~target.is_unknown)
        best = wrong[np.argsort(-own.mention_odds[wrong])]
        count = round(_WRONG_SPANS * len(sentence.words)) + 1
        spans += [TypedSpan(at, row, (), target.is_noun[row]) for row in best[:count]]
    return spans


def span_vectors(
    spans: Sequence[TypedSpan], proposals: Sequence[Proposals], hidden: Tensor, pieces: Tensor
) -> Tensor:
    """[spans, hidden + size], as `Proposals.span_vectors` has them but with gradients."""
    means = [word_means(each.window) for each in proposals]
    slots, weights = [], [list[Array]() for _ in proposals]
    for sentence, row, *_ in spans:
        own = proposals[sentence]
        slots.append(len(weights[sentence]))
        weights[sentence].append(means[sentence][own.firsts[row] : own.lasts[row] + 1].mean(0))
    padded = pad([np.array(own or m[:1]) for own, m in zip(weights, means, strict=True)])
    sentences, rows = [each.sentence for each in spans], [int(each.row) for each in spans]
    words = (torch.from_numpy(padded).to(pieces.device) @ pieces)[sentences, slots]
    return torch.cat([hidden[sentences, rows], words], -1)


class TypeTargets(NamedTuple):
    """A batch's types as the reader's `rows`, and for each span their `truth` and `weights`."""

    rows: Tensor
    truth: Tensor
    weights: Tensor

    def loss(self, odds: Tensor, spans: Tensor | slice = slice(None)) -> Tensor:
        truth, weights = self.truth[spans], self.weights[spans]
        return functional.binary_cross_entropy_with_logits(odds, truth, weights, reduction="sum")

    def fits(self, vectors: Tensor) -> Tensor:
        return (vectors @ self.rows[:, :-2].T).float() + self.rows[:, -2].float()


def type_targets(
    spans: Sequence[TypedSpan], space: TypeSpace, reader: TypeReader, chance: random.Random
) -> TypeTargets:
    types = np.array(space.for_batch([each.held for each in spans], chance))
    plain = space.embeddings([space.names[number] for number in types])
    cosines = (plain @ plain.T).float().cpu().numpy()
    truth = np.zeros((len(spans), len(types)), dtype=np.float32)
    weights = np.ones_like(truth)
    for at, (_, _, held, is_noun) in enumerate(spans):
        if held:
            columns = np.searchsorted(types, held)
            weights[at] = ~space.in_doubt(held, types, cosines[columns])
            truth[at, columns], weights[at, columns] = 1, _HELD_WEIGHT
        elif is_noun:
            weights[at] = space.is_named[types]
    worded = space.embeddings([space.worded(number, chance) for number in types])
    noise = _NOISE * functional.normalize(torch.randn_like(worded), dim=-1)
    rows = reader(functional.normalize(worded + noise, dim=-1))
    return TypeTargets(rows, *(torch.from_numpy(each).to(rows.device) for each in (truth, weights)))


def type_loss(targets: TypeTargets, vectors: Tensor, mention_odds: Tensor) -> Tensor:
    """Binary cross-entropy for each span and type. Each type's breadth learns its mean."""
    odds = targets.fits(vectors) + functional.logsigmoid(mention_odds.float())[:, None]
    is_mention = targets.truth.any(1)
    shares = odds.detach()[is_mention].sigmoid().sum(0) / is_mention.sum().clamp(min=1)
    breadths = targets.rows[:, -1].float()
    of_breadth = functional.binary_cross_entropy_with_logits(breadths, shares, reduction="sum")
    return targets.loss(odds) + of_breadth
