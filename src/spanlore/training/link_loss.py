"""The rescorer's loss on a batch from the file of mentions, whose links name the right entries."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from spanlore.features.windows import Array, pad
from spanlore.linking.evidence import Evidence
from spanlore.runtime.pipeline import Steps
from spanlore.training.distant.records import Annotated, Mention
from spanlore.training.mention_loss import Targets, TypedSpan, TypeTargets, partial_label_loss

_LABEL_WEIGHT, _VOTE_WEIGHT = 0.3, 0.1


def rescorer_loss(
    sentences: Sequence[Annotated],
    targets: Sequence[Targets],
    steps: Steps,
    spans: Sequence[TypedSpan],
    types: TypeTargets,
) -> Tensor:
    """The right entry must be linked, and its own words must give the mention's label and types."""
    scores, _, kinds, links, votes, changes = steps.rescorer_outputs.tensors
    found = [(at, evidence) for at, own in enumerate(steps.evidence) for evidence in own]
    typed = {(span.sentence, span.row): at for at, span in enumerate(spans) if span.held}
    may_be = np.ones(links.shape, dtype=bool)
    labelled, voters, voted = np.ones(kinds.shape, dtype=bool), [], []
    for number, (at, evidence) in enumerate(found):
        for span, row in enumerate(evidence.rows):
            if (own := targets[at].mentions[row]) < 0 or not sentences[at].mentions[own].link:
                continue
            right, possible = _entry_rows(evidence, span, sentences[at].mentions[own])
            may_be[number, span] = np.isin(np.arange(links.shape[-1]), right or possible)
            if not targets[at].allowed[row, 0]:
                labelled[number, right] = targets[at].allowed[row, 1:]
            if right and (at, row) in typed:
                voters.append((number, right[0]))
                voted.append(typed[at, row])

    allowed = [targets[at].allowed[list(e.rows)] | ~e.affected[:, None] for at, e in found]
    loss = _marginal(links, may_be) + _mention_loss(changes, found, targets, steps)
    loss = loss + _LABEL_WEIGHT * (_marginal(kinds, labelled) + partial_label_loss(scores, allowed))
    if voters:
        vectors = votes[tuple(torch.tensor(voters).T)]
        fits = types._replace(rows=types.rows.detach()).fits(vectors)
        loss = loss + _VOTE_WEIGHT * types.loss(fits, torch.tensor(voted))
    return loss


def invented_link_loss(links: Tensor, found: Sequence[tuple[Evidence, Sequence[int]]]) -> Tensor:
    """An invented name's entries are right, as a catalogue's are. `found` has their rows."""
    may_be = np.ones(links.shape, dtype=bool)
    for number, (evidence, rows) in enumerate(found):
        for span, row in enumerate(evidence.rows):
            may_be[number, span, 0] = row not in rows or not evidence.entry_rows(span)
    return _marginal(links, may_be) / len(links)


def _entry_rows(evidence: Evidence, span: int, mention: Mention) -> tuple[list[int], list[int]]:
    """The rows of the linked entry, and those that may be right if it is not among them.

    Links lead only to a wiki's entries, so they say nothing against a glossary's or a gazetteer's.
    """
    assert mention.link
    ids = {row: link.id for row in evidence.entry_rows(span) if (link := evidence.link(row))}
    right = [row for row, own in ids.items() if own in mention.link.ids]
    return right, [0, *(row for row, own in ids.items() if "wiki" not in own)]


def _marginal(probabilities: Tensor, may_be: Array) -> Tensor:
    mask = torch.from_numpy(may_be).to(probabilities.device)
    return -((probabilities * mask).sum(-1)[~mask.all(-1)] + 1e-6).log().sum()


def _mention_loss(
    changes: Tensor,
    found: Sequence[tuple[int, Evidence]],
    targets: Sequence[Targets],
    steps: Steps,
) -> Tensor:
    rows = [(targets[at], steps.proposals[at], list(e.rows), e.affected) for at, e in found]
    columns = (
        [own.mention_odds[at] for _, own, at, _ in rows],
        [target.mentions[at] >= 0 for target, _, at, _ in rows],
        [target.is_known[at] & affected for target, _, at, affected in rows],
    )
    odds, truth, weights = (
        torch.from_numpy(pad(each)).to(changes.device).float() for each in columns
    )
    return functional.binary_cross_entropy_with_logits(
        odds + changes, truth, weights, reduction="sum"
    )
