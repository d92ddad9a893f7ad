"""Writing a finished model into a folder, with its graphs and its card."""

from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.runtime.folder import ModelFolder, publish
from spanlore.runtime.manifest import Precision
from spanlore.runtime.torch_backend import load_network
from spanlore.storage.files import write_text
from spanlore.training.card import model_card
from spanlore.training.graphs import write_graphs
from spanlore.training.run_folder import copy_file


def publish_model(
    source: ModelFolder, output: Path, precision: Precision | None, *, weights: bool = True
) -> None:
    """Put `source` into `output`, which may be its own folder. The caller holds the lock."""
    member = source.manifest.member
    if not member.weights:
        raise SpanloreError(
            f"{source.path} holds only graphs. Export from the folder that training wrote."
        )
    graphs = write_graphs(source, load_network(source), output, precision) if precision else None
    manifest = source.manifest.with_member(graphs=graphs)
    is_copy = source.path.resolve() != output.resolve()
    if is_copy:
        manifest = manifest.with_member(
            tokenizer=copy_file(source, member.tokenizer, output, "tokenizer"),
            weights=copy_file(source, member.weights, output, "weights") if weights else None,
        )
    publish(output, manifest)
    if is_copy:  # In its own folder the card still holds, and its owner may have added to it.
        write_text(output / "README.md", model_card(manifest))
