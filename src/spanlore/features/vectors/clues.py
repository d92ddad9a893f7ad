"""What a knowledge base says about one name."""

from collections.abc import Sequence
from typing import NamedTuple

from spanlore.knowledge.base import Knowledge
from spanlore.knowledge.entry import How
from spanlore.knowledge.gist import gist
from spanlore.knowledge.names import Candidate
from spanlore.text.document import Link

MAX_DESCRIBED = 4
GIST_WORDS = 20


class Clue(NamedTuple):
    """An entry that a name may stand for. A bare name has no link and no gist."""

    match: Candidate
    link: Link | None = None
    gist: Sequence[str] = ()


def find_clues(base: Knowledge, name: str, lang: str | None, *, is_near: bool) -> list[Clue]:
    """The best few entries with a description, and then the best without."""
    found = (base.names.near if is_near else base.names.look_up)(name, lang)
    described = [match for match in found if not match.is_undescribed][:MAX_DESCRIBED]
    undescribed = [match for match in found if match.is_undescribed][:1]
    return [_clue(base, match) for match in (*described, *undescribed)]


def _clue(base: Knowledge, match: Candidate) -> Clue:
    if match.how == How.BARE_NAME:
        return Clue(match)
    entry = base.entry(match)
    words = () if match.is_undescribed else gist(entry, GIST_WORDS)
    return Clue(match, Link(entry.id or "", entry.title, entry.lang), words)
