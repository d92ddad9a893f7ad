"""Types as users give them: names in a string or a list, a dict, or the path of a TOML file."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.storage.source import Source
from spanlore.typeset.checking import Mistake, Place, checked_types
from spanlore.typeset.definitions import TypeSet

TypesChoice = str | os.PathLike[str] | Sequence[str] | Mapping[str, Any] | TypeSet

MAX_FILE = 20_000_000  # Characters.

_COMMA = re.compile("[,，、،\n]")
_LIKE_A_PATH = re.compile(r"(\.{0,2}/|~).*|.*\\.*|.*\w\.[A-Za-z]\w{0,4}")
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


def read_types(types: TypesChoice) -> TypeSet:
    """The types in any form. A string is a path if it is that of a file, or looks like one."""
    if isinstance(types, TypeSet):
        return types
    if (path := path_of(types)) is None:
        return parse_types(types)
    return _read_file(path, path.absolute(), stamp_of(path))


def parse_types(types: object) -> TypeSet:
    """The types in a string of names, a list or a dict. This never touches a file."""
    if isinstance(types, str):
        if _is_like_a_path(types):
            raise SpanloreError(
                f"{types[:100]!r} looks like a file, and only the types themselves can be given "
                "here. If it is a type's name, put a comma after it."
            )
        types = [name for name in _COMMA.split(types) if name.strip()]
    try:
        return checked_types(types if _is_like_a_file(types) else {"types": types})
    except Mistake as mistake:
        raise SpanloreError(f"In the types: {mistake}") from None


def path_of(types: TypesChoice) -> Path | None:
    """The file that the choice names, if it names one."""
    if isinstance(types, os.PathLike):
        return Path(types)
    if not isinstance(types, str):
        return None
    # `os.path` answers False for a string too long to be a path, where `Path` raises.
    is_file, is_in_folder = os.path.isfile(types), os.path.isdir(os.path.dirname(types))  # noqa: PTH112, PTH113, PTH120
    if is_file or _is_like_a_path(types) or (is_in_folder and not _COMMA.search(types)):
        return Path(os.path.expanduser(types))  # noqa: PTH111
    return None


def stamp_of(path: Path) -> object:
    """A value that changes whenever the file does. It is `None` while there is no file."""
    try:
        state = path.stat()
    except (OSError, ValueError):
        return None
    return state.st_ino, state.st_mtime_ns, state.st_ctime_ns, state.st_size


def _is_like_a_path(types: str) -> bool:
    return len(types) < 4096 and not _COMMA.search(types) and bool(_LIKE_A_PATH.fullmatch(types))


def _is_like_a_file(types: object) -> bool:
    """Whether a dict has the keys of a types file, and not types that happen to be called so."""
    shapes: dict[str, Any] = {"types": Mapping | list | tuple, "keep": bool, "never": list | tuple}
    return isinstance(types, Mapping) and any(
        isinstance(types.get(key), shape) for key, shape in shapes.items()
    )


@lru_cache(8)
def _read_file(path: Path, absolute: Path, stamp: object) -> TypeSet:
    """The last two arguments only key the cache, so that a file is read again once it changes."""
    if stamp is None:
        raise SpanloreError(
            f"There is no types file at {str(path)[:300]}. Check the path. If it is a type's name, "
            "put a comma after it."
        )
    source = Source(path)
    with source.opened() as file:
        text = file.read(MAX_FILE + 1)
    if len(text) > MAX_FILE:
        raise SpanloreError(
            f"{path} is over {MAX_FILE:,} characters long. Put the names into a knowledge base."
        )
    if stray := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, stray.start()) + 1
        raise source.error(line, "this is not UTF-8 text. Save the file as UTF-8.")
    try:
        return checked_types(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise source.error(*_syntax_problem(error, text)) from None
    except RecursionError:
        raise SpanloreError(f"{path} is nested too deeply. Check its brackets.") from None
    except Mistake as mistake:
        raise source.error(_line_of(mistake.place, text), str(mistake)) from None


def _syntax_problem(error: tomllib.TOMLDecodeError, text: str) -> tuple[int, str]:
    """The line and the message. Before Python 3.14, the position is only in the error's text."""
    lines, found = text.rstrip().split("\n"), _POSITION.fullmatch(str(error))
    number = min(int(found[2]), len(lines)) if found and found[2] else len(lines)
    remedy = 'Each type is a table, such as [types."product type"], and text needs "quotes".'
    if "\\" in lines[number - 1]:
        remedy = "Put text with a backslash into 'single quotes'."
    elif re.search("[“”‘’]", lines[number - 1]):
        remedy = 'Write straight "quotes", not curly ones.'
    elif "\xa0" in lines[number - 1] or lines[number - 1].startswith("```"):
        remedy = "Remove the no-break spaces or ``` that came with pasting."
    elif re.search("twice|overwrite", str(error)):
        remedy = "Give each type and each of its keys once."
    return number, f"this is not valid TOML ({(found[1] if found else str(error))[:200]}). {remedy}"


def _line_of(place: Place, text: str) -> int:
    """The line of a key or a value. tomllib keeps no positions, so each step is searched for."""
    text, position = re.sub(r"(?m)^[ \t]*#.*", "", text), 0
    for step in map(re.escape, place):
        as_key = rf"""(?m)(?:^|[\[.{{,])[ \t]*(["']?{step}["']?[ \t]*[=.\]])"""
        for pattern in (as_key, rf"""(["']{step}["'])"""):
            if found := re.compile(pattern).search(text, position):
                position = found.end(1) - 1
                break
    return text.count("\n", 0, position) + 1
