"""Tables for a terminal, in which users' text is never markup or an escape sequence."""

import sys
from collections.abc import Iterable

import regex
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

_CONTROLS = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]")
_WIDTH_OF_A_FILE = 100
_UNLIMITED = 10_000


def plain(value: object, style: str = "") -> Text:
    """Text of the same length, with a space for each control character."""
    return Text(_CONTROLS.sub(" ", str(value)), style)


def new_table(left: Iterable[str], right: Iterable[str | Text] = ()) -> Table:
    """A table with columns of text and then columns of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in left:
        table.add_column(name, overflow="fold")
    for heading in right:
        table.add_column(heading, justify="right")
    return table


def rendered(item: RenderableType, *, to_stdout: bool = True, wide: bool = False) -> str:
    """The item as text, in colour if it goes to a terminal. A `wide` one is never squeezed."""
    if to_stdout and sys.stdout.isatty():
        console = Console()
    else:
        console = Console(color_system=None, width=_WIDTH_OF_A_FILE)
    if wide:
        console.width = _UNLIMITED
    with console.capture() as capture:
        console.print(item)
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())
