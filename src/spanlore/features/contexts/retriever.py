"""Retrieving each context once for a sentence, however many members and epochs read it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, zip_longest
from pathlib import Path

from spanlore.features.contexts import matched, nearest
from spanlore.features.contexts.query import ContextName, Query
from spanlore.features.vectors.clues import find_clues
from spanlore.knowledge.base import Knowledge
from spanlore.text.keys import spelling

# Each gives texts, the most useful first.
CONTEXTS: dict[ContextName, Callable[[Knowledge, Query], Iterable[str]]] = {
    "titles": matched.titles,
    "links": nearest.links,
    "paragraphs": matched.paragraphs,
    "infobox": matched.infobox,
    "passages": nearest.passages,
}
_BLIND_TO_SPANS = ("links", "passages")
_CACHED_NAMES = 200_000  # Typos bring new ones in every epoch.


class Retriever:
    """Remembers every answer, so it lives for one training run or one batch of texts."""

    def __init__(self, base: Knowledge, cached_names: int = _CACHED_NAMES) -> None:
        self.base = base
        self._answers: dict[tuple[ContextName, Query], Sequence[str]] = {}
        self.clues = lru_cache(cached_names)(partial(find_clues, base))

    def __reduce__(self) -> tuple[Callable[[Path], "Retriever"], tuple[Path]]:
        """Another process opens the base for itself."""
        return _opened, (self.base.path.absolute(),)

    def renewed(self) -> "Retriever":
        """One for the next batch. It keeps the cached clues, unless the base has changed."""
        renewed = Retriever(self.base.latest(), self.clues.cache_info().maxsize or 0)
        if renewed.base is self.base:
            renewed.clues = self.clues
        return renewed

    def retrieve(self, name: ContextName, query: Query) -> Sequence[str]:
        if name == "combined":  # They take turns, so that a cut leaves some of both.
            pairs = zip_longest(self.retrieve("titles", query), self.retrieve("links", query))
            return _distinct(chain.from_iterable(pairs))
        query = query._replace(
            spans=None if name in _BLIND_TO_SPANS else query.spans,
            settings=query.settings.model_copy(update={"context": name}),
        )
        if (name, query) not in self._answers:
            self._answers[name, query] = _distinct(CONTEXTS[name](self.base, query))
        return self._answers[name, query]


def _opened(path: Path) -> Retriever:
    return Retriever(Knowledge.open(path))


def _distinct(texts: Iterable[str | None]) -> list[str]:
    first: dict[str, str] = {}
    for text in filter(None, texts):
        first.setdefault(spelling(text), text)
    return list(first.values())
