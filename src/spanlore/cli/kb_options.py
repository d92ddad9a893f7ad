"""Options that the `kb` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import language_code
from spanlore.knowledge.sources.formats import SourceFormat

if TYPE_CHECKING:
    from spanlore.knowledge.work import Work


def _language(value: str | None) -> str | None:
    try:
        return language_code(value) if value else None
    except ValueError as error:
        raise SpanloreError(f"--lang {error}.") from None


Base = Annotated[Path, Option("--kb", metavar="DIR", help="The knowledge folder.")]
Files = Annotated[
    list[Path],
    Argument(metavar="SOURCE...", help="Dumps, entries, catalogues, names, or folders of them."),
]
Lang = Annotated[
    str | None,
    Option(metavar="CODE", callback=_language, help="Of dumps, and of entries that name none."),
]
PreferredLang = Annotated[
    str | None, Option(metavar="CODE", callback=_language, help="The text's language.")
]
Kind = Annotated[str, Option(metavar="TEXT", help="Of entries that name none, such as 'drug'.")]
SourceName = Annotated[
    str | None, Option("--source", metavar="NAME", help="[default: each file's name]")
]
Columns = Annotated[
    str | None,
    Option(metavar="FIELD=HEADER,...", help="A catalogue's columns: title=Product,text=Blurb."),
]
Format = Annotated[SourceFormat | None, Option("--input-format", help="[default: by extension]")]
Workers = Annotated[int | None, Option(min=1, help="Processes to use.  [default: one a core]")]
Limit = Annotated[int, Option(min=1, max=100_000, help="The most entries to list.")]


def work(workers: int | None = None) -> "Work":
    from spanlore.knowledge.work import Work
    from spanlore.render.progress import phase_bar
    from spanlore.workers import usable_cores

    return Work(workers or usable_cores(), phase_bar)
