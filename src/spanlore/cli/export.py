"""`spanlore export`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

logger = logging.getLogger(__name__)


def export(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that training wrote.")],
    precision: Annotated[Literal["int8", "float"], Option(help="Of the encoder.")] = "int8",
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Write a copy without PyTorch weights here.")
    ] = None,
) -> None:
    """Export a model to ONNX, for tagging without PyTorch."""
    from spanlore.training import api

    api.export(model, precision=precision, output=output)
    logger.info("Wrote %s graphs to %s.", precision, output or model)
