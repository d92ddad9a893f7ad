"""Writing a file so that it appears whole or not at all."""

import hashlib
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spanlore.errors import SpanloreError

_EDGE = 65_536


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write. It takes the place of `path` when the block ends without an error."""
    if path.is_dir():
        raise SpanloreError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a device is written, never replaced.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def flush(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def edge_checksum(path: Path) -> int:
    """The CRC-32 of a file's first and last 64 KiB, which takes no longer for a huge one."""
    with path.open("rb") as file:
        start = file.read(_EDGE)
        file.seek(max(len(start), path.stat().st_size - _EDGE))
        return zlib.crc32(start + file.read(_EDGE))
