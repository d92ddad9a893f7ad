"""Reading and publishing a model folder."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from spanlore.errors import SpanloreError
from spanlore.features.inputs import InputMaker
from spanlore.features.windows import Subwords, WindowCutter
from spanlore.runtime.manifest import FORMAT, Manifest, Member, StoredFile
from spanlore.storage.files import damaged, digest, flush, read_manifest, write_text
from spanlore.storage.folders import remove_generations

MANIFEST = "spanlore.json"
CHECKPOINT = "checkpoint"
_GENERATIONS = ("tokenizer", "weights", "graphs")


@dataclass(frozen=True)
class ModelFolder:
    """A model on disk. Nothing outside `boundary` is read, whatever the manifest or a link says."""

    path: Path
    manifest: Manifest
    boundary: Path
    _subwords: dict[tuple[str, int, bool], Subwords] = field(default_factory=dict, repr=False)

    @classmethod
    def open(cls, path: Path, boundary: Path | None = None) -> "ModelFolder":
        return cls(path, _read_manifest(path), (boundary or path).resolve())

    def file(self, stored: StoredFile) -> Path:
        """The path of one of the model's files, once it is known to be whole."""
        if digest(path := self._path(stored)) != stored.sha256:
            raise self.damaged(f"{stored.path} is not as it was written")
        return path

    def size(self, stored: StoredFile) -> int:
        return self._path(stored).stat().st_size

    def inputs(self, member: Member) -> InputMaker:
        key = member.tokenizer.sha256, member.unknown_piece, member.lowercase
        if key not in self._subwords:
            self._subwords[key] = Subwords(
                self.file(member.tokenizer).read_text(encoding="utf-8"),
                unknown=member.unknown_piece,
                lowercase=member.lowercase,
            )
        cutter = WindowCutter(self._subwords[key], member.window, member.special_tokens)
        return InputMaker(cutter, member.context, member.takes_spans)

    def _path(self, stored: StoredFile) -> Path:
        path = self.path / stored.path
        if not path.resolve().is_relative_to(self.boundary):
            raise self.damaged(f"{stored.path} leads outside the folder")
        if not path.is_file():
            raise self.damaged(f"{stored.path} is missing")
        return path

    def damaged(self, problem: str) -> SpanloreError:
        return damaged(self.path, "model", problem)


def stored(folder: Path, path: Path) -> StoredFile:
    """The manifest's record of a file that has just been written into the folder."""
    flush(path)
    return StoredFile(path=path.relative_to(folder).as_posix(), sha256=digest(path))


def publish(folder: Path, manifest: Manifest) -> None:
    """Make `manifest` the folder's model in one step, then remove the files it does not name."""
    if not all(member.fits_format_1 for member in manifest.members):
        manifest = manifest.changed(format=FORMAT)
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    files = (file for member in manifest.members for file in member.files())
    used = {PurePosixPath(file.path).parts[0] for file in files}
    for stem in _GENERATIONS:
        remove_generations(folder, stem, keep=used)


def _read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        if (folder / CHECKPOINT).is_dir():
            raise SpanloreError(f"{folder} holds an unfinished run. Finish it with train --resume.")
        raise SpanloreError(
            f"{folder} is no model folder: it has no {MANIFEST}. Name a folder that "
            "'spanlore train' wrote."
        )
    return read_manifest(folder / MANIFEST, Manifest, "model", FORMAT)
