"""The options that the `spanlore kb` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import language_code
from spanlore.knowledge.sources.records import SourceFormat

if TYPE_CHECKING:
    from spanlore.workers import Work


def language(value: str | None) -> str | None:
    try:
        return language_code(value) if value else None
    except ValueError as error:
        raise SpanloreError(f"--lang {error}.") from None


def language_list(codes: str | None) -> list[str]:
    try:
        return [language_code(code) for code in codes.split(",")] if codes else []
    except ValueError as error:
        raise SpanloreError(f"--languages {error}.") from None


Folder = Annotated[
    Path, Option("--kb", metavar="DIR", help="The knowledge folder, or to read, a pack.")
]
Files = Annotated[
    list[Path],
    Argument(
        metavar="SOURCE...", help="Wikipedia, Wikidata, entries, catalogues, names, or folders."
    ),
]
Lang = Annotated[
    str | None,
    Option(metavar="CODE", callback=language, help="Of dumps, and of entries that name none."),
]
PreferredLang = Annotated[
    str | None, Option(metavar="CODE", callback=language, help="The text's language.")
]
Kind = Annotated[str, Option(metavar="TEXT", help="Of entries that name none, such as 'drug'.")]
SourceName = Annotated[
    str | None, Option("--source", metavar="NAME", help="[default: each file's name]")
]
Columns = Annotated[
    str | None,
    Option(metavar="FIELD=HEADER,...", help="A catalogue's columns: title=Product,text=Blurb."),
]
Kinds = Annotated[
    str | None,
    Option(
        metavar="[KIND=]HEADER,...",
        help="A product table's columns, whose values become entries of that kind: brand,colour.",
    ),
]
Format = Annotated[SourceFormat | None, Option("--input-format", help="[default: by extension]")]
AliasSeparator = Annotated[
    str | None,
    Option(
        metavar="TEXT",
        help="What parts aliases or values in a cell, such as ','.  [default: | or ;]",
    ),
]
Languages = Annotated[
    str | None,
    Option(
        metavar="CODE,...",
        help="Of Wikidata's names, the preferred one first.  [default: MultiCoNER's twelve]",
    ),
]
Workers = Annotated[int | None, Option(min=1, help="Processes to use.  [default: one a core]")]
Limit = Annotated[int, Option(min=1, max=100_000, help="The most entries to list.")]


def work(workers: int | None = None) -> "Work":
    """Run long jobs with progress bars, by default on every usable core."""
    from spanlore.render.terminal import phase_bar
    from spanlore.workers import Work, usable_cores

    return Work(workers or usable_cores(), phase_bar)
