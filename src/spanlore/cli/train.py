"""`spanlore train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.files import read_labelled


def train(
    files: Annotated[list[Path], Argument(metavar="TRAIN...", help="Labelled files.")],
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    dev: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Chooses the best epoch.  [default: a share of TRAIN]"),
    ] = None,
    recipe: options.Recipe = "fast",
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Replaces the recipe's encoder.")
    ] = None,
    settings: options.Settings = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that stopped.")] = False,
    device: Annotated[str, Option(help="cpu, cuda, cuda:N, or auto for a GPU if any.")] = "auto",
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Train a model on labelled files, and export it for fast tagging."""
    from spanlore.training import api
    from spanlore.training.recipe import parse_settings

    api.train(
        read_labelled(files, input_format, encoding, columns),
        dev=read_labelled(dev, input_format, encoding, columns) if dev else None,
        output=output,
        recipe=recipe,
        encoder=encoder,
        settings=parse_settings(settings or []),
        resume=resume,
        device=device,
    )
