"""The `spanlore kb` commands that build and change a knowledge base."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.kb_options import (
    AliasSeparator,
    Columns,
    Files,
    Folder,
    Format,
    Kind,
    Kinds,
    Lang,
    Languages,
    SourceName,
    Workers,
    language_list,
    work,
)
from spanlore.errors import SpanloreError


def build(
    files: Files,
    output: Annotated[Path, Option(metavar="DIR", help="The knowledge folder to write.")],
    lang: Lang = None,
    kind: Kind = "",
    source: SourceName = None,
    columns: Columns = None,
    sheet: options.Sheet = None,
    input_format: Format = None,
    encoding: options.Encoding = "utf-8",
    on_error: options.Errors = "stop",
    workers: Workers = None,
    quoting: options.Quoting = "auto",
    alias_separator: AliasSeparator = None,
    languages: Languages = None,
    kinds: Kinds = None,
) -> None:
    """Build a knowledge base. After a kill, the same command goes on where it stopped."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import counts_text

    how = InputOptions(
        input_format,
        source,
        lang,
        kind,
        columns,
        sheet,
        encoding,
        on_error,
        quoting,
        alias_separator,
        language_list(languages),
        kinds,
    )
    print(counts_text(operations.build(open_inputs(files, how), output, work(workers))))


def add(
    files: Files,
    kb: Folder,
    sync: Annotated[
        bool, Option("--sync", help="Also remove the source's entries that the file lacks.")
    ] = False,
    lang: Lang = None,
    kind: Kind = "",
    source: SourceName = None,
    columns: Columns = None,
    sheet: options.Sheet = None,
    input_format: Format = None,
    encoding: options.Encoding = "utf-8",
    on_error: options.Errors = "stop",
    workers: Workers = None,
    quoting: options.Quoting = "auto",
    alias_separator: AliasSeparator = None,
    languages: Languages = None,
    kinds: Kinds = None,
) -> None:
    """Add entries to a knowledge base. Each replaces the entry that has its id."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import changes_text, counts_text

    how = InputOptions(
        input_format,
        source,
        lang,
        kind,
        columns,
        sheet,
        encoding,
        on_error,
        quoting,
        alias_separator,
        language_list(languages),
        kinds,
    )
    read, changed = operations.add(open_inputs(files, how), kb, work(workers), sync=sync)
    print(counts_text(read), changes_text(changed), sep="\n")


def remove(
    kb: Folder,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", show_default=False)] = None,
    sources: Annotated[
        list[str] | None, Option("--source", metavar="NAME", help="Remove all of this source.")
    ] = None,
) -> None:
    """Remove entries from a knowledge base."""
    from spanlore.knowledge.writing import operations

    if not ids and not sources:
        raise SpanloreError("There is nothing to remove. Give ids, or --source NAME.")
    print(f"Removed: {operations.remove(ids or [], sources or [], kb, work()):,}.")


def reindex(kb: Folder, workers: Workers = None) -> None:
    """Make the indexes again from the entries, and free the space of removed ones."""
    from spanlore.knowledge.writing import operations

    operations.reindex(kb, work(workers))
    print(f"Reindexed {kb}.")
