"""Making a segment's indexes from its entries."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from spanlore.knowledge.entry import Entry
from spanlore.knowledge.indexes.names import postings_of, write_names
from spanlore.knowledge.indexes.near import backwards, write_near
from spanlore.knowledge.indexes.tantivy_index import write_index
from spanlore.knowledge.manifest import Paragraphs, Totals
from spanlore.knowledge.store import ENTRIES, Store, scratch_database
from spanlore.text.words import search_terms
from spanlore.workers import Work, in_processes

PARAGRAPHS = "paragraphs"
_JOB_ROWS = 4000


@dataclass
class _Part:
    """What a range of entries adds to the indexes."""

    postings: list[tuple[bytes, int]] = field(default_factory=list)
    paragraphs: list[tuple[str, int, str]] = field(default_factory=list)
    totals: dict[tuple[str, str], Totals] = field(default_factory=dict)


def write_indexes(folder: Path, work: Work) -> tuple[list[Totals], dict[str, Paragraphs]]:
    """Index the folder's entries. SQLite sorts on disk, so memory is bounded."""
    shutil.rmtree(folder / PARAGRAPHS, ignore_errors=True)
    with scratch_database(folder / "sorting.sqlite") as scratch:
        totals, paragraphs = _collect(folder, scratch, work)
        (names,) = scratch.execute("SELECT coalesce(max(rowid), 0) FROM postings").fetchone()
        postings = scratch.execute("SELECT key, posting FROM postings ORDER BY key, posting")
        write_names(folder, work.counted("Indexing names", postings, names))
        scratch.create_function("backwards", 1, backwards)
        keys = scratch.execute("SELECT backwards(key) FROM postings GROUP BY 1 ORDER BY 1")
        write_near(folder, work.counted("Indexing spellings", keys, names))
        for lang, facts in paragraphs.items():
            rows = scratch.execute("SELECT number, terms FROM paragraphs WHERE lang = ?", (lang,))
            counted = work.counted(f"Indexing paragraphs ({lang})", rows, facts.count)
            write_index(folder / PARAGRAPHS / lang, counted)
    return totals, paragraphs


def _collect(
    folder: Path, scratch: sqlite3.Connection, work: Work
) -> tuple[list[Totals], dict[str, Paragraphs]]:
    """Put all postings and paragraphs into the scratch database, and count them."""
    scratch.executescript(
        "CREATE TABLE postings (key, posting); CREATE TABLE paragraphs (lang, number, terms);"
        "CREATE INDEX by_language ON paragraphs (lang)"
    )
    totals: dict[tuple[str, str], Totals] = {}
    counts, words = Counter[str](), Counter[str]()
    for part in _parts(folder / ENTRIES, work):
        scratch.executemany("INSERT INTO postings VALUES (?, ?)", part.postings)
        scratch.executemany("INSERT INTO paragraphs VALUES (?, ?, ?)", part.paragraphs)
        for group, more in part.totals.items():
            totals[group] = totals[group].plus(more) if group in totals else more
        for lang, _, terms in part.paragraphs:
            counts[lang] += 1
            words[lang] += terms.count(" ") + 1
    scratch.commit()
    paragraphs = {lang: Paragraphs(count=counts[lang], words=words[lang]) for lang in counts}
    return list(totals.values()), paragraphs


def _parts(path: Path, work: Work) -> Iterator[_Part]:
    with closing(Store(path)) as store:
        end = store.end()
    jobs = (partial(_part, path, start) for start in range(0, end, _JOB_ROWS))
    with work.progress("Reading names and words", end) as advance:
        for part in in_processes(jobs, work.workers):
            yield part
            advance(_JOB_ROWS)


def _part(path: Path, start: int) -> _Part:
    """One worker's job: the keys and terms of the entries from number `start` on."""
    part, groups = _Part(), dict[tuple[str, str], list[tuple[int, Entry, int]]]()
    with closing(Store(path)) as store:
        rows = store.entries(start, start + _JOB_ROWS)
    for number, source, entry in rows:
        postings = postings_of(number, entry)
        part.postings += [(key.encode(), posting) for key, posting in postings.by_key.items()]
        if entry.text and (terms := search_terms(entry.text)):
            part.paragraphs.append((entry.lang, number, " ".join(terms)))
        groups.setdefault((source, entry.lang), []).append((number, entry, postings.names))
    part.totals = {group: Totals.of(*group, own) for group, own in groups.items()}
    return part
