"""Scoring the entries that entities are linked to. Types play no part."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanlore.scoring.measures import Score, score
from spanlore.scoring.outcomes import Kind, outcomes
from spanlore.text.document import Document, Link


@dataclass(frozen=True)
class LinkScore(Score):
    """A link is `correct` with the right edges and the right entry.

    `found` counts the gold mentions, with an entry or marked as having none, whose edges were
    predicted. `accuracy` is the share of those that got their entry, or rightly got none.
    """

    accuracy: float
    found: int


def link_score(gold: Sequence[Document], predicted: Sequence[Document]) -> LinkScore | None:
    """`None` if the gold has no links. A gold entity that says nothing of its entry is ignored."""
    support = _count_links(gold)
    if not support:
        return None
    answers, correct, found, right = _count_links(predicted), 0, 0, 0
    for outcome in outcomes(gold, predicted):
        if outcome.kind not in (Kind.CORRECT, Kind.WRONG_TYPE):
            continue
        truth, answer = outcome.subject.entry, outcome.predicted[0].entry
        if not truth and not outcome.subject.is_looked_up:
            answers -= answer is not None
            continue
        is_linked_right = bool(truth and answer and is_same_entry(truth, answer))
        found += 1
        correct += is_linked_right
        right += is_linked_right or not (truth or answer)
    totals = score(support, answers, correct)
    return LinkScore(**vars(totals), accuracy=right / found if found else 0.0, found=found)


def _count_links(documents: Sequence[Document]) -> int:
    return sum(entity.entry is not None for each in documents for entity in each.entities)


def is_same_entry(one: Link, other: Link) -> bool:
    """By Wikidata's id if both have one, or else by id, or else by title.

    An entry that was given as a bare string has it as its id and its title, and may match either.
    """
    if one.wikidata and other.wikidata:
        return one.wikidata == other.wikidata
    is_bare = any(link.id == link.title and not link.lang for link in (one, other))
    if one.id and other.id and (one.id == other.id or not is_bare):
        return one.id == other.id
    return bool(one.title) and _title_key(one.title) == _title_key(other.title)


def _title_key(title: str) -> str:
    """As in Wikipedia, an underscore is a space, and the first letter's case does not count."""
    spaced = " ".join(title.replace("_", " ").split())
    return spaced[:1].upper() + spaced[1:]
