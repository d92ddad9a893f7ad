"""What a knowledge base says about one name."""

from collections.abc import Sequence
from typing import NamedTuple

from spanlore.knowledge.base import Knowledge
from spanlore.knowledge.entry import How
from spanlore.knowledge.gist import gist
from spanlore.knowledge.names import Candidate, allowed_edits
from spanlore.text.document import Link
from spanlore.text.keys import name_key

MAX_DESCRIBED = 4
GIST_WORDS = 20


class Clue(NamedTuple):
    """An entry that a name may stand for. A bare name has no link and no gist."""

    match: Candidate
    link: Link | None = None
    gist: Sequence[str] = ()


def find_clues(base: Knowledge, name: str, lang: str | None, edits: int) -> list[Clue]:
    """The best few entries with a description, and then the best without.

    Where none has the name itself, they may be as many `edits` away as its length allows.
    """
    found = base.names.look_up(name, lang)
    if edits and not found:
        found = base.names.near(name, lang, edits=min(edits, allowed_edits(name_key(name))))
    described = [match for match in found if not match.is_undescribed][:MAX_DESCRIBED]
    undescribed = [match for match in found if match.is_undescribed][:1]
    return [_clue(base, match) for match in (*described, *undescribed)]


def _clue(base: Knowledge, match: Candidate) -> Clue:
    if match.how == How.BARE_NAME:
        return Clue(match)
    entry = base.entry(match)
    words = () if match.is_undescribed else gist(entry, GIST_WORDS)
    return Clue(match, Link(entry.id or "", entry.title, entry.lang), words)
