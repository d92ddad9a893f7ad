"""`spanlore data convert`."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.files import protect_input, write_labelled
from spanlore.corpus import sampling
from spanlore.corpus.reading import ReadOptions, stream
from spanlore.storage.source import Source
from spanlore.text.document import Document


def convert(
    files: Annotated[list[Path], Argument(metavar="IN...", help="Labelled files.")],
    output: options.Output = None,
    format: options.Written = None,
    sample: Annotated[int | None, Option(min=1, help="Keep this many random sentences.")] = None,
    seed: Annotated[int, Option(help="Of the sample.")] = 1,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    columns: options.Columns = None,
    on_error: options.Errors = "stop",
) -> None:
    """Write labelled files as one in another format, whole or as a random sample."""
    for path in files:
        protect_input(path, output)
    how = ReadOptions(input_format, column, columns)
    documents: Iterable[Document] = chain.from_iterable(
        stream(Source(path, encoding, on_error), how, labelled=True) for path in files
    )
    if sample:
        documents = sampling.sample(documents, sample, seed)
    write_labelled(documents, output, format)
