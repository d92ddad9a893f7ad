"""Types that a grammar finds and gives a value: dates, amounts and addresses."""

import datetime
from collections.abc import Collection

from spanlore.errors import needs_extra
from spanlore.text.document import Entity

EXACT_TYPES = frozenset(
    {"date", "time", "duration", "money", "percent", "quantity", "email", "url", "phone"}
)


def find_exact(
    text: str,
    wanted: Collection[str],
    *,
    lang: str | None = None,
    today: datetime.date | None = None,
    region: str | None = None,
) -> list[Entity]:
    """The entities of the exact types in `wanted`, in order and without overlaps.

    `lang` is English by default. Relative dates count from `today`, by default the local date.
    `region` is a country's code, such as GB, and settles what "$", 03/04/2026 and a phone number
    without a country code mean. docs/exact.md has the forms of the values.

    >>> [each.value for each in find_exact("2 lbs for under $5", ["money", "quantity"])]
    [{'amount': 2, 'unit': 'pound'}, {'amount': 5, 'currency': 'USD'}]
    """
    if EXACT_TYPES.isdisjoint(wanted):
        return []
    with needs_extra("exact", "Finding dates, amounts and addresses"):
        from spanlore.typeset.exact.finder import find
    return find(text, wanted, lang, today or datetime.date.today(), region)
