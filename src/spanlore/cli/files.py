"""What commands do with the files that they are given."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from spanlore.corpus.reading import InputFormat, read
from spanlore.corpus.writing import WRITERS, FileFormat, write
from spanlore.errors import SpanloreError
from spanlore.text.document import Document


def read_labelled(
    paths: Iterable[Path], kind: InputFormat | None, encoding: str, columns: str | None
) -> list[Document]:
    documents = []
    for path in paths:
        if not (found := read(path, format=kind, encoding=encoding, columns=columns)):
            raise SpanloreError(f"{path} holds no sentences. Check that it is the right file.")
        documents += found
    return documents


def write_labelled(
    documents: Iterable[Document], output: Path | None, kind: FileFormat | None
) -> None:
    if output:
        write(documents, output, format=kind)
    else:
        for chunk in WRITERS[kind or "jsonl"](documents):
            print(chunk, end="")


def protect_from_redirection(sources: Iterable[Path]) -> None:
    """A file that standard output is written to would be read for ever."""
    try:
        written = os.fstat(sys.stdout.fileno())
    except OSError:  # It is no file at all.
        return
    for source in sources:
        if source.is_file() and os.path.samestat(source.stat(), written):
            raise SpanloreError(f"{source} is both input and output. Send the output elsewhere.")


def protect_input(source: Path | None, output: Path | None, flag: str = "--output") -> None:
    if not source or not output:
        return
    if source.is_file() and output.is_file() and source.samefile(output):
        raise SpanloreError(f"{output} is the input. Choose another {flag}.")
    if source.is_dir() and output.resolve().is_relative_to(source.resolve()):
        raise SpanloreError(f"{output} lies in the input's folder. Choose another {flag}.")
