"""What a knowledge base keeps in SQLite: each segment's entries, and translated infobox labels.

The entries are the source from which every index is built.
"""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from spanlore.errors import SpanloreError, first_line
from spanlore.knowledge.entry import Entry
from spanlore.knowledge.manifest import Manifest

ENTRIES = "entries.sqlite"
COLUMNS = "source, lang, title, own_id, details"
Row = tuple[str, str, str, str | None, str | None]

# `details` is JSON, or NULL for a bare name. `removed` has a bit for each entry of an earlier
# segment. Only the newest segment's `removed` table is read.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    lang TEXT NOT NULL,
    title TEXT NOT NULL,
    own_id TEXT,
    details TEXT,
    id TEXT UNIQUE AS (coalesce(own_id, source || ':' || lang || ':' || title))
);
CREATE TABLE IF NOT EXISTS removed (segment TEXT PRIMARY KEY, bits BLOB NOT NULL);
"""
_CACHE_KILOBYTES = 100_000
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_FILE = "labels.sqlite"
Translation = tuple[str, str, str]  # Language, label and English.


def default_id(source: str, lang: str, title: str) -> str:
    """The id of an entry that has none of its own, as the schema computes it."""
    return f"{source}:{lang}:{title}"


def to_row(entry: Entry, source: str) -> Row:
    """The entry's values for `COLUMNS`."""
    details = None if entry.is_bare else to_json(entry.details())
    return source, entry.lang, entry.title, entry.id, details


def to_entry(identifier: str, lang: str, title: str, details: str | None) -> Entry:
    """The entry that a stored row holds."""
    if details is None:
        return Entry(title, lang, identifier, is_bare=True)
    return Entry(title, lang, identifier, **json.loads(details))


def open_for_writing(path: Path) -> sqlite3.Connection:
    """Open a store of entries, and create it if it is new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(address(path), uri=True)
    connection.executescript(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}; {_SCHEMA}")
    return connection


def address(path: Path) -> str:
    """The URI of a database, with its whole path escaped.

    For a Windows share, `Path.as_uri` gives `file://server/…`, and SQLite refuses a host.
    """
    return "file:" + quote(os.fsencode(path.resolve()), safe="")


def frozen(path: Path) -> str:
    """The URI of a database that never changes, which is read without locks or write access."""
    return f"{address(path)}?immutable=1&mode=ro"


def write_removed(connection: sqlite3.Connection, removed: Mapping[str, bytes]) -> None:
    """Store which entries of the earlier segments have been removed."""
    rows = [(segment, zlib.compress(bits)) for segment, bits in removed.items() if any(bits)]
    connection.executemany("INSERT INTO removed VALUES (?, ?)", rows)


class Store:
    """A finished database, opened read-only. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._reading():
            self._connection = sqlite3.connect(frozen(path), uri=True, check_same_thread=False)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._lock, self._reading():
            return self._connection.execute(sql, parameters).fetchall()

    def entry(self, number: int) -> Entry:
        sql = "SELECT id, lang, title, details FROM entries WHERE number = ?"
        with self._lock, self._reading():
            return to_entry(*self._connection.execute(sql, (number,)).fetchone())

    def entries(self, start: int, stop: int) -> Iterator[tuple[int, str, Entry]]:
        """The number, source and entry of each row in a range of numbers."""
        sql = "SELECT number, source, id, lang, title, details FROM entries"
        rows = self.query(f"{sql} WHERE number >= ? AND number < ?", (start, stop))
        with self._reading():
            return iter([(row[0], row[1], to_entry(*row[2:])) for row in rows])

    def kinds(self, start: int, stop: int) -> list[tuple[int, str, str | None]]:
        """The number, source and kind of each row in a range. It is quicker than `entries`."""
        sql = "SELECT number, source, json_extract(details, '$.kind') FROM entries"
        return self.query(f"{sql} WHERE number >= ? AND number < ?", (start, stop))

    def number_of(self, identifier: str) -> int | None:
        text = identifier.encode(errors="replace").decode()
        rows = self.query("SELECT number FROM entries WHERE id = ?", (text,))
        return rows[0][0] if rows else None

    def end(self) -> int:
        """One more than the highest number."""
        return int(self.query("SELECT coalesce(max(number), 0) + 1 FROM entries")[0][0])

    def removed(self) -> dict[str, bytes]:
        rows = self.query("SELECT segment, bits FROM removed")
        with self._reading():
            return {segment: zlib.decompress(bits) for segment, bits in rows}

    def close(self) -> None:
        self._connection.close()

    def __del__(self) -> None:
        if hasattr(self, "_connection"):
            self.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError) as error:
            raise SpanloreError(
                f"{self.path} is damaged ({first_line(error)}). Copy or build the knowledge base "
                "again."
            ) from error


@contextmanager
def scratch_database(path: Path) -> Iterator[sqlite3.Connection]:
    """A database for sorting what does not fit in memory. It is gone when the block ends."""
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield connection
    finally:
        path.unlink(missing_ok=True)


class Translations:
    """The English for infobox labels. It is empty until `kb translate` has run."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._store = (
            Store(folder / manifest.translations / _FILE) if manifest.translations else None
        )

    def __len__(self) -> int:
        return self._store.query("SELECT count(*) FROM labels")[0][0] if self._store else 0

    def __iter__(self) -> Iterator[Translation]:
        return iter(self._store.query("SELECT * FROM labels") if self._store else ())

    def english(self, lang: str, label: str) -> str | None:
        sql = "SELECT english FROM labels WHERE lang = ? AND label = ?"
        rows = self._store.query(sql, (lang, label)) if self._store else []
        return rows[0][0] if rows else None

    def infobox(self, entry: Entry) -> Sequence[str]:
        """The entry's labels, in English where they have been translated."""
        return [self.english(entry.lang, label) or label for label in entry.infobox]


def write_translations(folder: Path, translations: Iterable[Translation]) -> None:
    """Write a new database of translations into `folder`."""
    with closing(sqlite3.connect(folder / _FILE)) as database, database:
        database.execute(
            "CREATE TABLE labels (lang, label, english, PRIMARY KEY (lang, label)) WITHOUT ROWID"
        )
        database.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", translations)
