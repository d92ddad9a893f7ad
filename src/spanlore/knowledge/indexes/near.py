"""The index of keys by their spelling, for names with typos."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import tantivy
from rapidfuzz import process
from rapidfuzz.distance import OSA

from spanlore.knowledge.indexes.tantivy_index import TERMS, TantivyIndex, write_index

NEAR = "near"
MAX_KEY = 100
_KEYS_A_DOCUMENT = 16  # Far fewer documents to write, and a few more keys to compare.
_MAX_DOCUMENTS = 200


def write_near(folder: Path, keys: Iterator[bytes]) -> None:
    runs = iter(lambda: list(islice(keys, _KEYS_A_DOCUMENT)), [])
    write_index(folder / NEAR, ((0, b" ".join(run).decode()) for run in runs))


class NearIndex:
    def __init__(self, folder: Path) -> None:
        self._index = TantivyIndex(folder / NEAR)

    def keys(self, key: str, edits: int) -> Iterable[str]:
        """The keys just so many edits away. Swapping two neighbours is one edit."""
        query = tantivy.Query.fuzzy_term_query(self._index.schema, TERMS, key, edits)
        keys = " ".join(terms for _, terms in self._index.documents(query, _MAX_DOCUMENTS)).split()
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return [other for other, distance, _ in close if distance == edits]
