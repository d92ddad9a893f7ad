"""Reading the JSON file that describes one of our folders."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from spanlore.errors import SpanloreError, first_line

T = TypeVar("T", bound=BaseModel)

_UNREADABLE = (ValueError, KeyError, TypeError, RecursionError)


def read_manifest(path: Path, shape: type[T], what: str, newest_format: int) -> T:
    """`what` says what the folder holds, for messages."""
    refuse_newer(path, what, newest_format)
    try:
        return shape.model_validate({"format": None} | json.loads(path.read_bytes()))
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(path.parent, what, f"{path.name} has no valid {key}") from error
    except _UNREADABLE as error:
        problem = f"{path.name} cannot be read: {first_line(error)}"
        raise damaged(path.parent, what, problem) from error


def refuse_newer(path: Path, what: str, newest_format: int) -> None:
    with suppress(*_UNREADABLE):
        if (own := json.loads(path.read_bytes())["format"]) > newest_format:
            raise SpanloreError(
                f"{path.parent} has {what} format {own}, and this version of Spanlore reads up to "
                f"{newest_format}. Upgrade Spanlore."
            )


def damaged(folder: Path, what: str, problem: str) -> SpanloreError:
    return SpanloreError(f"The {what} in {folder} is damaged: {problem}. Copy or make it again.")
