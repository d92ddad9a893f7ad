"""Finding a model, and putting it together with its knowledge."""

import logging
import os
import re
from pathlib import Path

from spanlore.errors import SpanloreError, first_line
from spanlore.knowledge.base import Knowledge
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.runtime.members import Hardware, load_stages
from spanlore.runtime.recognizer import Recognizer

STARTER = Path(__file__).parent.parent / "starter"

logger = logging.getLogger(__name__)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    kb: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    threads: int | None = None,
    memory: float | None = None,
) -> Recognizer:
    """Load a model folder, a Hugging Face repository, or by default the English starter.

    `kb` is a knowledge folder, which need not be the one that the model was trained with.
    On `cpu`, an exported model runs with ONNX Runtime on `threads` cores, by default all.
    On `cuda` or `cuda:N`, and for a model that was not exported, PyTorch runs it.
    Members of an ensemble that do not fit into `memory` gigabytes take turns; the default is half
    of what is free.
    """
    hardware = Hardware(device, threads, memory)
    return assemble(*open_both(model, kb), hardware)


def open_both(
    model: str | os.PathLike[str] | None, kb: str | os.PathLike[str] | None
) -> tuple[ModelFolder, Knowledge | None]:
    """A whole model's folder, and the base if the model can use one."""
    folder = find_model(model)
    manifest = folder.manifest
    if manifest.stages[0].members[0].takes_spans:
        raise SpanloreError(f"{folder.path} is only a second stage. Name the whole model's folder.")
    base = open_knowledge(kb, "This model", is_needed=manifest.needs_knowledge)
    if base and not manifest.needs_knowledge and not manifest.reads_vectors:
        logger.warning("This model has not learnt to use knowledge, so --kb makes no difference.")
        base = None
    return folder, base


def assemble(folder: ModelFolder, base: Knowledge | None, hardware: Hardware) -> Recognizer:
    stages, takes_turns = load_stages(folder, hardware)
    return Recognizer(folder.manifest, stages, base, takes_turns=takes_turns)


def open_knowledge(
    kb: str | os.PathLike[str] | None, user: str, *, is_needed: bool
) -> Knowledge | None:
    """`user` names the model or recipe, for messages."""
    if kb is None and is_needed:
        raise SpanloreError(
            f"{user} reads context from a knowledge base. Give one with --kb DIR (kb= in Python). "
            "To make one, run 'spanlore kb download en' and 'spanlore kb build dumps --output kb'."
        )
    return None if kb is None else Knowledge.open(Path(kb))


def find_model(model: str | os.PathLike[str] | None) -> ModelFolder:
    path = STARTER if model is None else Path(model)
    is_name = isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model)
    # "runs/en" beside a folder "runs" is a mistyped path, and is not sent to the Hub.
    if is_name and not path.parent.exists():
        return _download(str(model))
    if not path.exists():
        raise SpanloreError(f"There is no model at {path}. Check the path.")
    return ModelFolder.open(path)


def _download(repository: str) -> ModelFolder:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(repository, MANIFEST)  # Fails early for a repository that is not ours.
        path = Path(snapshot_download(repository, ignore_patterns=[f"{CHECKPOINT}/*"]))
    except Exception as error:  # The Hub client passes on the errors of its HTTP library.
        raise SpanloreError(
            f"{repository} is neither a folder here nor a Spanlore model that the Hugging Face "
            f"Hub gives out ({first_line(error)}). Check the name."
        ) from error
    return ModelFolder.open(path, boundary=path.parents[2])  # Files link into the Hub's cache.
