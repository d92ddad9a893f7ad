"""How a long job shares the machine and shows its progress."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], object]]]

_STEP = 2000


def _silent(title: str, total: int | None) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda by: None)


@dataclass(frozen=True)
class Work:
    """`progress` takes a title and a total, and yields a function that moves a bar on."""

    workers: int = 1
    progress: Progress = _silent

    def counted(self, title: str, items: Iterable[T], total: int) -> Iterator[T]:
        rest = iter(items)
        with self.progress(title, total) as advance:
            while part := list(islice(rest, _STEP)):
                yield from part
                advance(len(part))
