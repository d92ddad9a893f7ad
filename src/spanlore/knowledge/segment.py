"""A segment: entries with their indexes, in a folder that never changes once it is written."""

import logging
from collections.abc import Sequence
from pathlib import Path

from spanlore.errors import SpanloreError, first_line
from spanlore.knowledge.indexes.names import NameIndex
from spanlore.knowledge.indexes.near import NearIndex
from spanlore.knowledge.indexes.tantivy_index import TantivyIndex
from spanlore.knowledge.indexes.writing import PARAGRAPHS
from spanlore.knowledge.manifest import INDEX_VERSION, Manifest, SegmentFacts, damaged_kb
from spanlore.knowledge.store import ENTRIES, Store
from spanlore.storage.files import edge_checksum
from spanlore.text.words import folding_libraries

logger = logging.getLogger(__name__)


class StoredSegment:
    """The entries alone. A later segment says which of them have been removed."""

    def __init__(self, folder: Path, facts: SegmentFacts) -> None:
        self.facts, self.path = facts, folder / facts.name
        if not self.is_whole(ENTRIES):
            raise damaged_kb(folder, f"{facts.name}/{ENTRIES} is missing or not whole")
        self.store = Store(self.path / ENTRIES)
        if self.store.end() != facts.end:
            raise damaged_kb(folder, f"{facts.name} does not hold the entries that it should")
        self.removed = bytearray(facts.end // 8 + 1)

    def is_whole(self, name: str) -> bool:
        """Whether a file has the size and the checksum that the manifest records."""
        path, written = self.path / name, (self.facts.sizes.get(name), self.facts.edges.get(name))
        return path.is_file() and (path.stat().st_size, edge_checksum(path)) == written

    def has(self, number: int) -> bool:
        """Whether the entry has not been removed."""
        return not self.removed[number >> 3] >> (number & 7) & 1

    def remove(self, number: int) -> None:
        self.removed[number >> 3] |= 1 << (number & 7)

    def number_of(self, identifier: str) -> int | None:
        number = self.store.number_of(identifier)
        return number if number is not None and self.has(number) else None


class Segment:
    """The entries with their indexes."""

    def __init__(self, stored: StoredSegment) -> None:
        self.facts, self.store, self.has = stored.facts, stored.store, stored.has
        self.number_of = stored.number_of
        try:
            if broken := [name for name in self.facts.sizes if not stored.is_whole(name)]:
                raise ValueError(f"{self.facts.name}/{broken[0]} is missing or not whole")
            self.names = NameIndex(stored.path)
            self.near = NearIndex(stored.path)
            self.paragraphs = {
                lang: TantivyIndex(stored.path / PARAGRAPHS / lang)
                for lang in self.facts.paragraphs
            }
        except (ValueError, OSError, RuntimeError) as error:
            raise _needs_reindexing(
                stored.path.parent, f"is damaged ({first_line(error)})"
            ) from error


def open_stored(folder: Path, manifest: Manifest) -> list[StoredSegment]:
    """The segments without their indexes, oldest first."""
    segments = [StoredSegment(folder, facts) for facts in manifest.segments]
    removed = segments[-1].store.removed()
    for segment in segments:
        segment.removed = bytearray(removed.get(segment.facts.name, segment.removed))
    return segments


def open_segments(folder: Path, manifest: Manifest) -> Sequence[Segment]:
    """The segments with their indexes, oldest first."""
    if manifest.index_version != INDEX_VERSION:
        raise _needs_reindexing(folder, f"was made by {manifest.written_by}")
    _warn_of_other_keys(folder, manifest)
    return [Segment(stored) for stored in open_stored(folder, manifest)]


def _warn_of_other_keys(folder: Path, manifest: Manifest) -> None:
    """Only names with rare letters are affected, so the knowledge base still opens."""
    for libraries in {facts.folded_with for facts in manifest.segments}:
        if libraries and libraries != folding_libraries():
            logger.warning(
                "%s was indexed with %s, and you have %s. Names with rare Latin or Chinese "
                "characters may not be found until you run 'spanlore kb reindex --kb %s'.",
                *(folder, libraries, folding_libraries(), folder),
            )


def _needs_reindexing(folder: Path, problem: str) -> SpanloreError:
    return SpanloreError(
        f"The index of {folder} {problem}. The entries are safe: run 'spanlore kb reindex --kb "
        f"{folder}'."
    )
