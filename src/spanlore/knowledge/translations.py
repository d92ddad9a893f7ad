"""The English form of infobox labels, as `kb translate` stored it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from sqlite3 import connect

from spanlore.knowledge.entry import Entry
from spanlore.knowledge.manifest import Manifest
from spanlore.knowledge.store import Store

_FILE = "labels.sqlite"
Translation = tuple[str, str, str]  # Language, label and English.


class Translations:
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
    with closing(connect(folder / _FILE)) as database, database:
        database.execute(
            "CREATE TABLE labels (lang, label, english, PRIMARY KEY (lang, label)) WITHOUT ROWID"
        )
        database.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", translations)
