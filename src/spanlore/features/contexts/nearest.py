"""The contexts that start from the paragraphs nearest to a sentence by BM25."""

from collections.abc import Iterator

from spanlore.features.contexts.query import Query
from spanlore.knowledge.base import Knowledge
from spanlore.knowledge.entry import Entry

_LINKED_PARAGRAPHS = 15
_PASSAGES = 10


def links(base: Knowledge, query: Query) -> Iterator[str]:
    """The nearest pages' titles, then the titles that their first paragraphs link to."""
    pages = _nearest(base, query, _LINKED_PARAGRAPHS)
    yield from (page.title for page in pages)
    yield from (link for page in pages for link in page.links)


def passages(base: Knowledge, query: Query) -> Iterator[str]:
    """RaNER's context (Wang et al. 2022): the nearest paragraphs themselves."""
    return (page.text for page in _nearest(base, query, _PASSAGES))


def _nearest(base: Knowledge, query: Query, count: int) -> list[Entry]:
    lang = None if query.settings.multilingual else query.lang
    return [base.entry(hit) for hit in base.search(" ".join(query.words), lang, count)]
