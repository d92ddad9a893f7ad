"""What a reader hands to the store."""

from collections import Counter
from dataclasses import dataclass, field

from spanlore.knowledge.entry import Entry


@dataclass
class Batch:
    """`lines` has each entry's line where the file has lines that a user would look at.

    A redirect is a language, a title and its target. `skipped` counts by reason.
    """

    entries: list[Entry] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    redirects: list[tuple[str, str, str]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    disambiguations: int = 0
