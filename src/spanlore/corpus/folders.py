"""A folder of files to tag, as one input."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from spanlore.corpus.reading import ReadOptions, stream
from spanlore.errors import SpanloreError
from spanlore.storage.source import Source
from spanlore.text.document import Document

_HIDDEN = (".", "_")  # Such as the _SUCCESS that Spark leaves.


@dataclass(frozen=True)
class Part:
    """One file of the input. Ids start anew in each, so a folder's records also get its `name`."""

    source: Source
    options: ReadOptions
    name: str | None = None

    def documents(self) -> Iterator[Document]:
        documents = stream(self.source, self.options, labelled=False)
        if self.name is None:
            return documents
        return (replace(each, meta={"input_file": self.name, **each.meta}) for each in documents)


def parts_of(source: Source, options: ReadOptions) -> list[Part]:
    """The file itself, or all files in and below the folder, in the order of their names."""
    if not source.path.is_dir():
        return [Part(source, options)]
    files = (path.relative_to(source.path) for path in source.path.rglob("*") if path.is_file())
    if not (shown := sorted(filter(_is_shown, files))):
        raise SpanloreError(f"{source.path} holds no files. Check the path.")
    return [
        Part(replace(source, path=source.path / name), options, name.as_posix()) for name in shown
    ]


def _is_shown(path: Path) -> bool:
    return not any(part.startswith(_HIDDEN) for part in path.parts)
