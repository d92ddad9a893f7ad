"""Folders of ours: one writer at a time, and large files in generations that never change."""

import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from spanlore.errors import SpanloreError

_LOCK = ".spanlore.lock"


@contextmanager
def writing_to(folder: Path, marks: Collection[str]) -> Iterator[None]:
    """Be the folder's only writer. It must be new, empty, or hold one of the files in `marks`."""
    if folder.exists() and not _is_ours(folder, marks):
        raise SpanloreError(
            f"{folder} holds files that Spanlore did not write there. Choose a new or empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SpanloreError(
            f"Another process is writing to {folder}. Wait until it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _is_ours(folder: Path, marks: Collection[str]) -> bool:
    if not folder.is_dir():
        return False
    if any((folder / mark).exists() for mark in marks):
        return True
    return not any(
        path.is_file() and path.name != _LOCK and path.suffix != ".draft"
        for path in folder.rglob("*")
    )


def new_generation(folder: Path, stem: str) -> Path:
    """Make the folder `stem-N`, with N above that of every generation there."""
    numbers = [int(path.name.rpartition("-")[2]) for path in _generations(folder, stem)]
    path = folder / f"{stem}-{max(numbers, default=0) + 1}"
    path.mkdir(parents=True)
    return path


def remove_generations(folder: Path, stem: str, keep: Collection[str] = ()) -> None:
    """Remove the generations not named. One that Windows holds open goes at a later call."""
    for path in _generations(folder, stem):
        if path.name not in keep:
            shutil.rmtree(path, ignore_errors=True)


def _generations(folder: Path, stem: str) -> list[Path]:
    return [path for path in folder.glob(f"{stem}-*") if re.fullmatch(rf"{stem}-\d+", path.name)]
