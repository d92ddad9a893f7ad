"""`spanlore kb build`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore.cli import kb_options, options


def build(
    files: kb_options.Files,
    output: Annotated[Path, Option(metavar="DIR", help="The knowledge folder to write.")],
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
    """Build a knowledge base. After a kill, the same command goes on where it stopped."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import counts_text

    how = InputOptions(input_format, source, lang, kind, columns, sheet, encoding, on_error)
    print(counts_text(operations.build(open_inputs(files, how), output, kb_options.work(workers))))
