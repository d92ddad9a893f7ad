"""The server's own types, which follow their file as it is edited."""

import logging
from collections.abc import Callable
from threading import Lock

from spanlore.errors import SpanloreError
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.plan import Plan
from spanlore.typeset.reading import TypesChoice, path_of, read_types, stamp_of

logger = logging.getLogger(__name__)


class WatchedTypes:
    """A mistake in the types raises at the start. One in a later edit is only logged."""

    def __init__(self, types: TypesChoice, make_plan: Callable[[TypeSet], Plan]) -> None:
        self._path, self._make_plan, self._lock = path_of(types), make_plan, Lock()
        self._stamp = self._path and stamp_of(self._path)
        self._plan = make_plan(read_types(types))

    def latest(self) -> Plan:
        """The plan of the last good version. While the file is unchanged, it costs one `stat`."""
        with self._lock:
            if self._path and (stamp := stamp_of(self._path)) != self._stamp:
                self._stamp = stamp
                try:
                    self._plan = self._make_plan(read_types(self._path))
                except (SpanloreError, OSError) as error:
                    logger.error("%s The types that were read before stay in use.", error)
                else:
                    logger.info("Read the types in %s again.", self._path)
            return self._plan
