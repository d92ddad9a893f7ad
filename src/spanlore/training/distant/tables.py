"""Reading a TOML file into a checked table."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from spanlore.errors import SpanloreError, first_line

Table = TypeVar("Table", bound=BaseModel)


def read_table(path: Path, shape: type[Table], remedy: str) -> Table:
    """`remedy` ends the message for a file that is TOML, but not of this shape."""
    try:
        return shape.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        parts = filter(None, (str(path), place, problem["msg"].removeprefix("Value error, ")))
        raise SpanloreError(f"{': '.join(parts)}. {remedy}") from None
    except UnicodeDecodeError:
        raise SpanloreError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SpanloreError(f"{path} is not TOML: {first_line(error)}. Correct it.") from None
