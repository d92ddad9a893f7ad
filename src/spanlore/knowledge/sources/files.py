"""Which of the given files and folders to read, and the name of each one's source."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.knowledge.sources.records import format_of
from spanlore.storage.source import STDIN, Source

_WIKIMEDIA_FILE = re.compile(
    r"(\w+wik\w+|wikidata(?=-\d{8}-all\.json))-(\d{8}|\d{4}-\d\d-\d\d|latest)-"
)

logger = logging.getLogger(__name__)


def source_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, with a folder's files in its place."""
    files = chain.from_iterable(_files_in(path) if path.is_dir() else [path] for path in paths)
    return _newest_editions([*dict.fromkeys(files)])


def _newest_editions(paths: Sequence[Path]) -> list[Path]:
    """The paths without the older dumps of any wiki, which would give each article twice."""
    dumps = {path: found for path in paths if (found := _wiki_and_date(path))}
    newest: dict[str, str] = {}
    for wiki, date in dumps.values():
        other = newest.get(wiki, date)
        if date != other and "latest" in (date, other):
            raise SpanloreError(
                f"There are two dumps of {wiki}, {other} and {date}, and their names do not say "
                "which is newer. Give only one."
            )
        newest[wiki] = max(date, other, key=lambda each: (each.replace("-", ""), each))
    for wiki, date in sorted(set(dumps.values()) - newest.items()):
        logger.info("Passing over %s of %s, since there is one of %s.", wiki, date, newest[wiki])
    return [path for path in paths if path not in dumps or dumps[path] in newest.items()]


def _wiki_and_date(path: Path) -> tuple[str, str] | None:
    """What a file is an edition of, if it has the name of one of Wikimedia's dumps."""
    match = _WIKIMEDIA_FILE.match(path.name)
    if match and (match[1] == "wikidata" or format_of(Source(path)) == "dump"):
        return match[1], match[2]
    return None


def _files_in(folder: Path) -> list[Path]:
    """The folder's sources. It must hold no unfinished download."""
    files = sorted(path for path in folder.iterdir() if path.is_file())
    if parts := [path for path in files if path.suffix == ".part"]:
        raise SpanloreError(f"{parts[0]} is an unfinished download. Finish it, or remove it.")
    known = [path for path in files if format_of(Source(path))]
    if not known:
        raise SpanloreError(f"{folder} holds no dumps, catalogues or lists. Check the path.")
    for path in files:
        if path not in known:
            logger.info("Passing over %s.", path)
    return known


def source_name(file: Source) -> str:
    """The wiki's name for one of Wikimedia's files, or else the file's name without extensions."""
    if match := _WIKIMEDIA_FILE.match(file.path.name):
        return match[1]
    name = "stdin" if str(file.path) == STDIN else Path(file.unpacked_name).stem
    return name.encode(errors="replace").decode()
