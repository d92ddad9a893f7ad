"""Reading one file of any format as batches of entries."""

import json
import logging
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import ANY_LANGUAGE, MAX_NAME, Entry
from spanlore.knowledge.kinds import with_kind
from spanlore.knowledge.sources.catalogue import Catalogue, parse_columns
from spanlore.knowledge.sources.dump import MAX_PAGE, archive_jobs, dump_jobs
from spanlore.knowledge.sources.files import source_files, source_name
from spanlore.knowledge.sources.products import ProductTable, parse_kinds
from spanlore.knowledge.sources.records import (
    CUT_SHORT,
    FACTS,
    FIELDS,
    OVERSIZED,
    UNREADABLE,
    Batch,
    Record,
    SourceFormat,
    facts_in,
    format_of,
    to_entry,
)
from spanlore.knowledge.sources.wikidata import LANGUAGES, is_wikidata, wikidata_jobs
from spanlore.knowledge.wiki.article import is_listing
from spanlore.storage.records import json_records
from spanlore.storage.sheets import csv_rows, excel_rows
from spanlore.storage.source import STDIN, OnError, Quoting, Row, Source
from spanlore.workers import in_processes

_BATCH_ENTRIES = 2000
_WIKI = re.compile("wiki(?!data)", re.IGNORECASE)
_WIKIPEDIA = re.compile(r"(?:[a-z]{2,3}(?:_[a-z]+)*|simple)wiki(?![a-z])|.*wikipedia", re.I)
_LONG_FORMATS = ("dump", "articles", "wikidata")
# `kb show --json` prints these beside the fields, and its output can be added again.
_SHOWN_KEYS = {"match", "infobox_en"}
_KNOWN_KEYS = {*FIELDS, *_SHOWN_KEYS}
_MAX_NAMED_KEYS = 7 + len(FACTS)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class InputOptions:
    """How to read sources. `lang` and `kind` are defaults, but `lang` overrides a dump's header."""

    format: SourceFormat | None = None
    source: str | None = None
    lang: str | None = None
    kind: str = ""
    columns: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    on_error: OnError = "stop"
    quoting: Quoting = "auto"
    alias_separator: str | None = None
    languages: Sequence[str] = ()  # Of Wikidata's names and descriptions, the preferred one first.
    kinds: str | None = None  # The columns of a product table whose values are the entries.


class _Item(NamedTuple):
    """An entry, with the line and the unused cells of its record."""

    line: int
    entry: Entry
    unused: Mapping[str, str]


class Input:
    """One file. The parts of a dump, and its later editions, share a `source`."""

    def __init__(self, path: Path, options: InputOptions) -> None:
        if str(path) != STDIN and not path.exists():
            raise SpanloreError(f"{path}: No such file or directory. Check the path.")
        self.file = Source(path, options.encoding, options.on_error, options.quoting)
        self.format = options.format or format_of(self.file)
        if self.format is None:
            raise SpanloreError(
                f"{path} has no extension that Spanlore knows. Give a dump (.xml), entries "
                "(.jsonl), a catalogue (.csv, .xlsx) or names (.txt), or add --input-format."
            )
        may_be_wikidata = self.format == "jsonl" and not options.format and path.is_file()
        if may_be_wikidata and is_wikidata(Source(path, options.encoding)):
            self.format = "wikidata"
        name = "wikidata" if self.format == "wikidata" else source_name(self.file)
        self.source = options.source or name
        # A glossary or a gazetteer shares many titles with a wiki, but links do not lead to it.
        is_named_wiki = any(map(_WIKI.search, (name, self.source)))
        self.is_wiki = self.format == "dump" or (self.format == "jsonl" and is_named_wiki)
        self.is_wikipedia = self.is_wiki and any(map(_WIKIPEDIA.match, (name, self.source)))
        self.size = path.stat().st_size if path.is_file() else 0
        self._options = options
        self._columns = parse_columns(options.columns)
        self._kinds = parse_kinds(options.kinds)
        if self._kinds and self._columns:
            raise SpanloreError(
                "--kinds makes an entry of each value, and --columns of each row. Give one, and "
                "add the other's entries with 'kb add --source NAME'."
            )
        self._catalogue = Catalogue(self.file, self._columns, options.alias_separator)
        self._invalid_facts: set[str] = set()

    def fingerprint(self) -> list[Any]:
        """A build resumes only if this is unchanged. For a pipe, it is new every time."""
        path = self.file.path
        state = path.stat().st_mtime_ns if path.is_file() else uuid.uuid4().hex
        return [str(path.resolve()), self.size, state, asdict(self._options)]

    def batches(self, done: int, workers: int) -> Iterator[Batch]:
        """The batches after the first `done`. They are cut the same way at every reading."""
        if self.format == "dump":
            jobs = dump_jobs(self.file, self._options.lang)
            return map(self._check_pages, in_processes(islice(jobs, done, None), workers))
        if self.format == "articles":
            jobs = archive_jobs(self.file, self._options.lang)
            return map(self._count_unreadable, in_processes(islice(jobs, done, None), workers))
        if self.format == "wikidata":
            first = [self._options.lang] if self._options.lang else []
            languages = dict.fromkeys([*first, *(self._options.languages or LANGUAGES)])
            jobs = wikidata_jobs(self.file, list(languages))
            return map(self._check_lines, in_processes(islice(jobs, done, None), workers))
        if self.format == "names":
            entries = self._names()
        else:
            entries = self._values() if self._kinds else self._entries(self._records())
        return islice(self._batched(entries), done, None)

    def _check_pages(self, batch: Batch) -> Batch:
        """Stop at a page that is too long, or count it, as `--on-error` says."""
        for title in batch.oversized:
            with self.file.record():
                raise SpanloreError(
                    f"{self.file.name}: the page {title[:MAX_NAME]!r} is over {MAX_PAGE:,} "
                    "characters long. --on-error skip leaves it out."
                )
            batch.skipped[OVERSIZED] += 1
        return batch

    def _check_lines(self, batch: Batch) -> Batch:
        """Stop at a line that a worker could not read, or count it, as `--on-error` says."""
        for line, problem in batch.faults:
            with self.file.record():
                raise self.file.error(line, problem)
            batch.skipped[UNREADABLE] += 1
        if batch.skipped[CUT_SHORT]:
            logger.warning("%s lacks its closing ], so it is only part of a dump.", self.file.name)
        for at, item in enumerate(batch.items if self._options.kind else ()):
            if not item.entry.kind:
                batch.items[at] = item._replace(entry=replace(item.entry, kind=self._options.kind))
        return batch

    def _count_unreadable(self, batch: Batch) -> Batch:
        """Add to the batch the count of the archive's files that were skipped since the last."""
        batch.skipped["files that cannot be read"], self.file.skipped = self.file.skipped, 0
        return batch

    def _batched(self, items: Iterator[_Item]) -> Iterator[Batch]:
        """Gather entries into batches, each with the count of the rows skipped on the way."""
        while True:
            skipped, variants = self.file.skipped, self._catalogue.variants
            part = list(islice(items, _BATCH_ENTRIES))
            batch = Batch(
                entries=[item.entry for item in part],
                lines=[item.line for item in part],
                unused=[item.unused for item in part],
            )
            batch.skipped[UNREADABLE] = self.file.skipped - skipped
            batch.skipped["further rows of a product"] = self._catalogue.variants - variants
            yield batch
            if len(part) < _BATCH_ENTRIES:
                return

    def _names(self) -> Iterator[_Item]:
        """An entry for each line of a list."""
        lang, kind = self._options.lang or ANY_LANGUAGE, self._options.kind
        for line, text in self.file.lines():
            name = text.strip()
            if len(name) > MAX_NAME or not name.isprintable():
                with self.file.record():
                    self._check_name(line, name)
                    yield _Item(line, Entry(name, lang, kind=kind, is_bare=not kind), {})
            elif name:
                yield _Item(line, Entry(name, lang, kind=kind, is_bare=not kind), {})

    def _check_name(self, line: int, name: str) -> None:
        self.file.check_text(line, name)
        if len(name) > MAX_NAME or "\t" in name:
            raise self.file.error(
                line,
                f"a name has at most {MAX_NAME} characters and no tab. Write one name a line, or "
                "give the file's real --input-format.",
            )

    def _values(self) -> Iterator[_Item]:
        """An entry for each value of a product table. Ids hold the kind, as a name may have two."""
        table = ProductTable(self.file, self._kinds, self._options.alias_separator)
        if self.format == "jsonl":
            values = table.of_records(json_records(self.file, self.file.lines()))
        else:
            values = table.of_rows(self._rows(self._kinds[0].header))
        lang = self._options.lang or ANY_LANGUAGE
        for line, kind, name in values:
            yield _Item(line, Entry(name, lang, f"{self.source}:{lang}:{kind}:{name}", kind), {})

    def _records(self) -> Iterator[Record]:
        """The records of a JSON file or a table."""
        if self.format == "jsonl":
            return self._json_records()
        return self._catalogue.records(self._rows(self._columns.get("title", "title")))

    def _rows(self, header: str) -> Iterator[Row]:
        """The rows of a table. A file whose first line is just `header` has one column."""
        if self.format == "xlsx":
            return excel_rows(self.file, self._options.sheet)
        return csv_rows(
            self.file, self.file.lines(), "\t" if self.format == "tsv" else None, header
        )

    def _json_records(self) -> Iterator[Record]:
        """Each JSON value. The first few keys that no field uses are named in a warning."""
        named, separator = {"differs_by", *FACTS}, self._options.alias_separator
        for line, _, value in json_records(self.file, self.file.lines()):
            keys = value.keys() - _KNOWN_KEYS if isinstance(value, dict) else set()
            if len(named) <= _MAX_NAMED_KEYS and (new := sorted(keys - named)):
                logger.warning("%s:%d: not using the keys %.200s.", self.file.name, line, new)
                named.update(new)
            if separator and isinstance(value, dict) and isinstance(value.get("aliases"), str):
                value["aliases"] = value["aliases"].split(separator)
            unused = {_as_cell(k): _as_cell(value[k]) for k in keys if value[k] not in (None, "")}
            yield Record(line, value, unused)

    def _entries(self, records: Iterable[Record]) -> Iterator[_Item]:
        """The entry of each valid record."""
        for line, value, unused in records:
            with self.file.record():
                try:
                    entry = to_entry(value, self._options.lang or ANY_LANGUAGE, self._options.kind)
                except ValueError as error:
                    raise self.file.error(line, str(error)) from None
                yield _Item(line, self._completed(line, entry, value), unused)

    def _completed(self, line: int, entry: Entry, value: Mapping[str, Any]) -> Entry:
        """The entry with its record's facts and a kind. A catalogue's row is never a listing."""
        facts, invalid = facts_in(value)
        for name in sorted(set(invalid) - self._invalid_facts):
            logger.warning(
                "%s:%d: not using %.60r as %s, nor any other such value.",
                *(self.file.name, line, value[name], name),
            )
            self._invalid_facts.add(name)
        if self.format == "jsonl" and not entry.kind and is_listing(entry.title, entry.text):
            facts.setdefault("is_listing", True)
        entry = replace(entry, **facts) if facts else entry
        # `kb show` prints a derived kind like any other, and it should come back as a derived one.
        if "match" in value and (derived := with_kind(replace(entry, kind=""))).kind == entry.kind:
            return derived
        return with_kind(entry)


def _as_cell(value: Any) -> str:
    """A JSON value as text that can be stored, which a lone surrogate cannot be."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()


def open_inputs(paths: Iterable[Path], options: InputOptions) -> list[Input]:
    """The files to read. Dumps come last, so that a fault in a small file shows at once."""
    inputs = [Input(path, options) for path in source_files(paths)]
    return sorted(inputs, key=lambda each: each.format in _LONG_FORMATS)
