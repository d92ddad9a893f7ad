"""`spanlore kb remove`."""

from typing import Annotated

from typer import Argument, Option

from spanlore.cli import kb_options
from spanlore.errors import SpanloreError


def remove(
    kb: kb_options.Base,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", show_default=False)] = None,
    sources: Annotated[
        list[str] | None, Option("--source", metavar="NAME", help="Remove all of this source.")
    ] = None,
) -> None:
    """Remove entries from a knowledge base."""
    from spanlore.knowledge.writing import operations

    if not ids and not sources:
        raise SpanloreError("There is nothing to remove. Give ids, or --source NAME.")
    print(f"Removed: {operations.remove(ids or [], sources or [], kb, kb_options.work()):,}.")
