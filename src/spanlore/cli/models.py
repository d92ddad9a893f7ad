"""`spanlore ensemble` and `export`, which make a model out of trained ones."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spanlore.cli import options
from spanlore.corpus.writing import FileFormat
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_input

logger = logging.getLogger(__name__)


def ensemble(
    parts: Annotated[
        list[str], Argument(metavar="MODEL...|FILE...", help="Models, or files of predictions.")
    ],
    output: Annotated[Path, Option(metavar="DIR|FILE", help="The model or the file to write.")],
    combine: Annotated[
        Literal["vote", "average"], Option(help="Only models with the same head can average.")
    ] = "vote",
    input: Annotated[
        Path | None, Option(metavar="FILE", help="The texts.  [default: those of the first file]")
    ] = None,
    format: Annotated[
        FileFormat | None, Option(help="[default: by --output's extension; bare tags stay so]")
    ] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Join trained models into one, or vote over files of predictions."""
    files = [Path(part) for part in parts if Path(part).is_file()]
    if len(parts) < 2:
        raise SpanloreError("An ensemble needs at least two models, or two files of predictions.")
    if not files:
        from spanlore.export.publishing import join_models
        from spanlore.runtime.loading import find_model

        manifest = join_models(list(map(find_model, parts)), output, combine)
        logger.info("Wrote %s, with %d members.", output, len(manifest.members))
    elif others := [part for part in parts if Path(part) not in files]:
        raise SpanloreError(f"{others[0]} is no file. Give only models, or only files.")
    elif combine == "average":
        raise SpanloreError("Files of predictions have no scores to average. Use --combine vote.")
    else:
        _vote(files, input, output, format, encoding)


def _vote(
    files: list[Path], input: Path | None, output: Path, format: FileFormat | None, encoding: str
) -> None:
    """Write the entities on which most of the files agree."""
    from spanlore.corpus.predictions import read_predictions, texts_of
    from spanlore.corpus.reading import read
    from spanlore.corpus.writing import format_of, write
    from spanlore.heads.votes import vote_documents
    from spanlore.storage.source import Source

    for path in (*files, input):
        protect_input(path, output)
    if input:
        texts = read(input, encoding=encoding, labelled=False)
    else:
        texts, are_bare = texts_of(Source(files[0], encoding))
        format = format or ("tags" if are_bare and format_of(output) in ("conll", None) else None)
    predictions = [read_predictions(Source(path, encoding), texts) for path in files]
    write(vote_documents(texts, predictions), output, format=format)
    logger.info("Wrote the vote of %d files to %s.", len(files), output)


def export(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that training wrote.")],
    precision: Annotated[
        Literal["int8", "static", "float"],
        Option(help="Of the encoder. static is int8 with fixed scales: faster on short texts."),
    ] = "int8",
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Write a copy without PyTorch weights here.")
    ] = None,
) -> None:
    """Export a model to ONNX, for tagging without PyTorch."""
    from spanlore.export import publishing

    publishing.export(model, precision=precision, output=output)
    logger.info("Wrote %s graphs to %s.", precision, output or model)
