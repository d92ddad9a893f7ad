"""`spanlore kb add`."""

from typing import Annotated

from typer import Option

from spanlore.cli import kb_options, options


def add(
    files: kb_options.Files,
    kb: kb_options.Base,
    sync: Annotated[
        bool, Option("--sync", help="Also remove the source's entries that the file lacks.")
    ] = False,
    lang: kb_options.Lang = None,
    kind: kb_options.Kind = "",
    source: kb_options.SourceName = None,
    columns: kb_options.Columns = None,
    sheet: options.Sheet = None,
    input_format: kb_options.Format = None,
    encoding: options.Encoding = "utf-8",
    on_error: options.Errors = "stop",
    workers: kb_options.Workers = None,
) -> None:
    """Add entries to a knowledge base. Each replaces the entry that has its id."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import changes_text, counts_text

    how = InputOptions(input_format, source, lang, kind, columns, sheet, encoding, on_error)
    read, changed = operations.add(open_inputs(files, how), kb, kb_options.work(workers), sync=sync)
    print(counts_text(read), changes_text(changed), sep="\n")
