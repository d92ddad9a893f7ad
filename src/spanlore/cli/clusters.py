"""What `--cluster` does for each command."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from spanlore.corpus.folders import Part
from spanlore.errors import needs_extra
from spanlore.text.document import Document

if TYPE_CHECKING:
    from spanlore.runtime.recognizer import Recognizer
    from spanlore.training.run import Spread


@contextmanager
def tagging_on(
    cluster: str, parts: Sequence[Part], load: "partial[Recognizer]", choices: Mapping[str, Any]
) -> Iterator[Iterator[Document]]:
    from spanlore.cluster.connection import connected

    load(device="cpu").tag_many([], **choices)  # A mistake shows before the cluster starts.
    cores, device = load.keywords["threads"] or 1, load.keywords["device"]
    with connected(cluster):
        from spanlore.cluster.tagging import tag_parts

        own = partial(load, threads=cores)
        yield tag_parts(parts, own, choices, cores=cores, device=device)


@contextmanager
def training_on(
    cluster: str | None, device: str, threads: int | None
) -> Iterator[tuple["Spread | None", str]]:
    """What spreads the runs, if anything, and the device for the work that stays here."""
    if cluster is None:
        if threads:
            with needs_extra("train", "Training"):
                import torch
            torch.set_num_threads(threads)
        yield None, device
        return
    from spanlore.cluster.connection import connected

    with connected(cluster):
        from spanlore.cluster.training import Tasks

        yield Tasks.fitting(device, threads), "cpu" if device == "cpu" else "auto"
