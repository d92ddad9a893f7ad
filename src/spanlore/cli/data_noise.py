"""`spanlore data noise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.files import protect_input, read_labelled, write_labelled
from spanlore.corpus.noise import with_typos


def noise(
    file: Annotated[Path, Argument(metavar="IN", help="A labelled file.")],
    output: options.Output = None,
    format: options.Written = None,
    share: Annotated[float, Option(min=0, max=1, help="Of the entities, to misspell.")] = 1,
    seed: Annotated[int, Option(help="Of the typos.")] = 1,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Write a copy of a labelled file with a typo in each entity."""
    protect_input(file, output)
    documents = read_labelled([file], input_format, encoding, columns)
    write_labelled(with_typos(documents, share, seed), output, format)
