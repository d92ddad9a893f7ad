"""Writing a finished model into a folder, with its graphs and its card."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from spanlore.errors import SpanloreError, needs_extra
from spanlore.runtime.folder import ModelFolder, publish, stored
from spanlore.runtime.manifest import Graphs, Manifest, Member, Precision, StoredFile
from spanlore.storage.files import write_text
from spanlore.storage.folders import new_generation
from spanlore.training.card import model_card


@dataclass
class Publisher:
    """Collects members' files in `output`. The caller holds the folder's lock.

    With a `precision`, members are exported anew. With `takes_over`, their folders are about to be
    deleted, so files are linked where the file system allows, and not copied.
    """

    output: Path
    precision: Precision | None
    keeps_weights: bool = True
    takes_over: bool = False
    _tokenizers: dict[str, StoredFile] = field(default_factory=dict)

    def add(self, source: ModelFolder, member: Member) -> Member:
        """The member with its files in the output."""
        if self.precision:
            graphs: Graphs | None = self._export(source, member, self.precision)
        else:
            graphs = member.graphs and self._copy_graphs(source, member.graphs)
        if source.path.resolve() == self.output.resolve():
            return member.changed(graphs=graphs)
        if (key := member.tokenizer.sha256) not in self._tokenizers:
            self._tokenizers[key] = self._copier(source, "tokenizer")(member.tokenizer)
        weights = member.weights if self.keeps_weights else None
        return member.changed(
            tokenizer=self._tokenizers[key],
            weights=weights and self._copier(source, "weights")(weights),
            graphs=graphs,
        )

    def publish(self, manifest: Manifest) -> None:
        publish(self.output, manifest)
        # In its own folder the card holds, and its owner may have added to it.
        if self._tokenizers:
            write_text(self.output / "README.md", model_card(manifest))

    def _export(self, source: ModelFolder, member: Member, precision: Precision) -> Graphs:
        if not member.weights:
            raise SpanloreError(
                f"{source.path} holds only graphs. Export from the folder that training wrote."
            )
        with needs_extra("train", "Exporting"):
            from spanlore.runtime.torch_backend import load_network
            from spanlore.training.graphs import write_graphs
        network = load_network(source, member)
        return write_graphs(source.inputs(member), network, self.output, precision)

    def _copy_graphs(self, source: ModelFolder, graphs: Graphs) -> Graphs:
        copy = self._copier(source, "graphs")
        return graphs.changed(
            encoder=copy(graphs.encoder),
            head=copy(graphs.head),
            rescorer=graphs.rescorer and copy(graphs.rescorer),
            data=list(map(copy, graphs.data)),
        )

    def _copier(self, source: ModelFolder, stem: str) -> Callable[[StoredFile], StoredFile]:
        """A function that copies files into one new generation."""
        home = new_generation(self.output, stem)

        def copy(file: StoredFile) -> StoredFile:
            path = source.file(file)
            try:
                (os.link if self.takes_over else shutil.copyfile)(path, home / path.name)
            except OSError:
                shutil.copyfile(path, home / path.name)
            return stored(self.output, home / path.name)

        return copy
