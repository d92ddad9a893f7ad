"""From a caller's `types`, `today` and `region` to a checked query for one model."""

import datetime
import logging
from collections.abc import Sequence
from threading import Lock

from spanlore.errors import SpanloreError
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.document import Document
from spanlore.typeset.advice import check_findable, warnings
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.plan import Plan, Query

Day = datetime.date | str  # A string is a date in ISO 8601.

_CACHED_PLANS = 16

logger = logging.getLogger(__name__)


class Planner:
    """Compiles, checks and warns about each set of types once. Threads may share it."""

    def __init__(self, labels: Sequence[str], *, by_name: bool) -> None:
        self._labels, self._by_name = labels, by_name
        self._plans: dict[TypeSet, Plan] = {}  # The one that was used last comes last.
        self._lock = Lock()

    def plan(self, types: TypeSet, kbs: Sequence[KnowledgeBase], *, warns: bool = True) -> Plan:
        """The plan for these types. Raises if there is one that nothing can find."""
        with self._lock:
            if plan := self._plans.pop(types, None):
                self._plans[types] = plan
                return plan
        plan = Plan(types, self._labels, by_name=self._by_name)
        check_findable(plan, self._labels, kbs)
        for message in warnings(plan, kbs) if warns else ():
            logger.warning("%s", message)
        with self._lock:
            if len(self._plans) >= _CACHED_PLANS:
                del self._plans[next(iter(self._plans))]
            return self._plans.setdefault(types, plan)


def checked_query(plan: Plan, today: Day | None, region: str | None) -> Query:
    """The query. A wrong date or region, or a missing extra, shows before the first text."""
    query = Query(plan, day_of(today), region)
    query.exact_in(Document(""))
    return query


def day_of(today: Day | None) -> datetime.date | None:
    """A date, from a date, a time or a string."""
    if isinstance(today, datetime.datetime):
        return today.date()
    try:
        return datetime.date.fromisoformat(today) if isinstance(today, str) else today
    except ValueError:
        raise SpanloreError(
            f"{str(today)[:40]!r} is no date. Give today as YEAR-MONTH-DAY, such as 2026-03-31."
        ) from None
