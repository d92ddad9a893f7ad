"""Finding a model and choosing the back end that runs it."""

import os
import re
from pathlib import Path

from spanlore.errors import SpanloreError, first_line, needs_extra
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.runtime.onnx_backend import OnnxBackend
from spanlore.runtime.recognizer import Backend, Recognizer

STARTER = Path(__file__).parent.parent / "starter"


def load(
    model: str | os.PathLike[str] | None = None, *, device: str = "cpu", threads: int | None = None
) -> Recognizer:
    """Load a model folder, a Hugging Face repository, or by default the English starter.

    On `cpu`, an exported model runs with ONNX Runtime on `threads` cores, by default all.
    On `cuda` or `cuda:N`, and for a model that was not exported, PyTorch runs it.
    """
    if threads is not None and threads < 1:
        raise SpanloreError(f"{threads} threads cannot tag. Give 1 or more.")
    folder = find_model(model)
    return Recognizer(folder.manifest.labels, folder.cutter(), _backend(folder, device, threads))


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


def _backend(folder: ModelFolder, device: str, threads: int | None) -> Backend:
    graphs = folder.manifest.member.graphs
    if device == "cpu" and graphs:
        return OnnxBackend(folder, graphs, threads)
    with needs_extra("train", "A model that is not exported" if device == "cpu" else "A GPU"):
        import torch

        from spanlore.networks.devices import find_device
        from spanlore.runtime.torch_backend import TorchBackend, load_network
    if threads:
        torch.set_num_threads(threads)
    target = find_device(device)
    return TorchBackend(load_network(folder).to(target))
