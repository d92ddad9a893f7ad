"""Progress bars, on standard error and only where it is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)


class Advance(Protocol):
    def __call__(self, by: int = 1, *, note: str = "") -> None: ...


@contextmanager
def progress_bar(title: str, total: int | None = None, done: int = 0) -> Iterator[Advance]:
    """Yield a function that moves the bar on. The bar is gone when the block ends."""
    note = TextColumn("{task.fields[note]}", markup=False)
    with _progress(MofNCompleteColumn(), TimeRemainingColumn(), note) as bar:
        task = bar.add_task(title, total=total, completed=done, note="")
        yield lambda by=1, *, note="": bar.update(task, advance=by, note=note)


@contextmanager
def download_bar(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yield a function that takes the bytes done and the bytes in all."""
    with _progress(DownloadColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress(*columns: ProgressColumn) -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    )
