"""A file or standard input, read as numbered lines."""

import codecs
import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from spanlore.errors import SpanloreError

MAX_LINE = 100_000_000
MAX_TEXT = 5_000_000
STDIN = "-"
_SURROGATE = re.compile("[\ud800-\udfff]")

logger = logging.getLogger(__name__)

OnError = Literal["stop", "skip"]
Line = tuple[int, str]
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Source:
    """Where input comes from, and what becomes of a record that cannot be read."""

    path: Path
    encoding: str = "utf-8"
    on_error: OnError = "stop"

    @property
    def name(self) -> str:
        return "<stdin>" if str(self.path) == STDIN else str(self.path)

    def lines(self) -> Iterator[Line]:
        """Lines with their ends. Bytes that do not decode stay in them for `check_text` to name."""
        with self._open() as file:
            number = 0
            while line := self._read_line(file, number := number + 1):
                yield number, line

    def error(self, line: int, problem: str) -> SpanloreError:
        return SpanloreError(f"{self.name}:{line}: {problem}")

    def check_text(self, line: int, text: str) -> None:
        if _SURROGATE.search(text):
            raise self.error(
                line,
                f"this is not valid {self.encoding} text (a stray byte or a lone surrogate). "
                "Correct it, or name the file's encoding with --encoding.",
            )

    def check_length(self, line: int, text: str) -> None:
        if len(text) > MAX_TEXT:
            raise self.error(line, f"the text is over {MAX_TEXT:,} characters long. Split it.")

    @contextmanager
    def record(self) -> Iterator[None]:
        """Read one record in this block. Its error stops the reading or is logged, as chosen."""
        try:
            yield
        except SpanloreError as error:
            if self.on_error == "stop":
                raise
            logger.warning("Skipped %s", error)

    def _read_line(self, file: TextIO, number: int) -> str:
        try:
            line = file.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise self.error(number, f"not {self.encoding} ({error}). Check --encoding.") from None
        if len(line) > MAX_LINE:
            raise self.error(number, f"the line is over {MAX_LINE:,} characters long. Split it.")
        if number == 1 and "\0" in line:
            raise self.error(
                number,
                f"this is not {self.encoding} text. Unpack it if it is compressed, or name its "
                "encoding with --encoding (such as utf-16).",
            )
        return line

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            codec = codecs.lookup(self.encoding).name
        except LookupError:
            raise SpanloreError(f"{self.encoding!r} is no known encoding. Try utf-8.") from None
        codec = "utf-8-sig" if codec == "utf-8" else codec
        if str(self.path) == STDIN:
            stdin = io.TextIOWrapper(sys.stdin.buffer, codec, "surrogateescape")
            try:
                yield stdin
            finally:
                stdin.detach()
            return
        try:
            file = self.path.open(encoding=codec, errors="surrogateescape")
        except OSError as error:
            raise SpanloreError(f"{self.path}: {error.strerror}. Check the path.") from None
        with file:
            yield file
