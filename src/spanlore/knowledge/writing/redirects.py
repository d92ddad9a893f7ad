"""Turning redirects into aliases, once all their possible targets have been read."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from spanlore.knowledge.store import default_id

NOTES = """
CREATE TABLE IF NOT EXISTS notes.redirects (id PRIMARY KEY, title, target) WITHOUT ROWID;
"""
_DOUBLINGS = 4  # Each step at least doubles the length of the chains that are followed.


def note(database: sqlite3.Connection, source: str, found: Iterable[tuple[str, str, str]]) -> None:
    rows = (
        (default_id(source, lang, title), title, default_id(source, lang, target))
        for lang, title, target in found
    )
    database.executemany("INSERT OR IGNORE INTO notes.redirects VALUES (?, ?, ?)", rows)


def resolve(database: sqlite3.Connection) -> tuple[int, int]:
    """Return how many became aliases, and how many lead to nothing or round in a loop."""
    for _ in range(_DOUBLINGS):
        changed = database.execute(
            "UPDATE notes.redirects AS early SET target = late.target "
            "FROM notes.redirects AS late WHERE late.id = early.target"
        )
        if not changed.rowcount:
            break
    found = database.execute(
        "SELECT number, redirects.title FROM notes.redirects CROSS JOIN entries "
        "ON entries.id = target WHERE details IS NOT NULL ORDER BY number, redirects.title"
    )
    kept = 0
    for number, rows in groupby(found, itemgetter(0)):
        aliases = [title for _, title in rows]
        database.execute(
            "UPDATE entries SET details = json_set(details, '$.aliases', json(?)) WHERE number = ?",
            (json.dumps(aliases, ensure_ascii=False), number),
        )
        kept += len(aliases)
    return kept, database.execute("SELECT count(*) FROM notes.redirects").fetchone()[0] - kept
