"""Weights in ONNX files: saving them under PyTorch's names, and reading them back.

This is what lets a model that ships as int8 graphs alone run on a GPU.
"""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnx.external_data_helper import ExternalDataInfo, set_external_data, uses_external_data
from torch import Tensor, nn

from spanlore.features.windows import Array

INPUT_SCALE = "input_scale"  # The buffer that smoothing adds to each linear layer.
_KEY = "spanlore.weights"

_MIN_SHARED = 1024  # Bytes.
_MAX_SINGLE_FILE = 1_800_000_000  # A protocol buffer ends at 2 GB.


def label_weights(graph: onnx.ModelProto, module: nn.Module) -> None:
    """Record in the graph which initializer holds each weight, and whether it is transposed.

    The exporter renames, transposes and merges weights, so they are found by their values.
    """
    holders = {
        _identity(numpy_helper.to_array(each)): each.name for each in graph.graph.initializer
    }
    places = {}
    for name, tensor in module.state_dict().items():
        for transposed, array in ((False, tensor.numpy()), (True, tensor.numpy().T)):
            if holder := holders.get(_identity(array)):
                places[name] = holder, transposed
                break
    graph.metadata_props.add(key=_KEY, value=json.dumps(places))


def read_weights(
    path: Path, prefix: str, data: Sequence[Path], *, dithered: bool = False
) -> dict[str, Tensor]:
    """The weights of a labelled graph as floats, under their PyTorch names after `prefix`.

    `data` are the only other files that the graph may name. A short run moves an int8 weight by
    less than half a step, so export would round it back. In `dithered` linear layers each weight
    lies anywhere within its step, and so a change survives on average.
    """
    graph = onnx.load(path, load_external_data=False)
    for tensor in filter(uses_external_data, graph.graph.initializer):
        _fill(tensor, {each.name: each for each in data})
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.graph.initializer}
    places = json.loads(next(each.value for each in graph.metadata_props if each.key == _KEY))
    weights, chance = {}, np.random.default_rng(0)
    for name, (holder, transposed) in places.items():
        if holder in arrays:
            array = arrays[holder]
        else:
            steps = arrays[f"{holder}_quantized"].astype(np.float32)
            if dithered and transposed:
                steps += chance.random(steps.shape, dtype=np.float32) - 0.5
            array = (steps - arrays[f"{holder}_zero_point"]) * arrays[f"{holder}_scale"]
        weights[prefix + name] = torch.tensor(array.T if transposed else array)
    return unsmoothed(weights)


def _fill(tensor: onnx.TensorProto, files: Mapping[str, Path]) -> None:
    """onnx's own reader refuses links, which the Hub's cache and some installers make."""
    place = ExternalDataInfo(tensor)
    with files[place.location].open("rb") as file:
        file.seek(place.offset or 0)
        tensor.raw_data = file.read(place.length)
    tensor.data_location = onnx.TensorProto.DEFAULT


def _identity(array: Array) -> tuple[tuple[int, ...], bytes]:
    return array.shape, hashlib.sha256(np.ascontiguousarray(array).data).digest()


def unsmoothed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A smoothed encoder's weights, as an ordinary one takes them."""
    plain = dict(weights)
    for name in weights:
        if name.endswith(f".{INPUT_SCALE}"):
            layer = name.removesuffix(INPUT_SCALE)
            plain[f"{layer}weight"] = weights[f"{layer}weight"] * plain.pop(name)
    return plain


def share_layers(
    whole: onnx.ModelProto, part: onnx.ModelProto, path: Path, skipped: Sequence[int] | None
) -> None:
    """Move the large weights that both graphs have into one file, but for those of a shape."""
    ours = {each.raw_data: each for each in whole.graph.initializer}
    with path.open("wb") as file:
        for tensor in part.graph.initializer:
            content = tensor.raw_data
            is_large = len(content) > _MIN_SHARED and list(tensor.dims) != list(skipped or ())
            if is_large and content in ours:
                for each in (tensor, ours.pop(content)):
                    set_external_data(each, path.name, offset=file.tell(), length=len(content))
                    each.ClearField("raw_data")
                file.write(content)


def save_graph(graph: onnx.ModelProto, path: Path, shared: Sequence[int] | None = None) -> None:
    """Weights of the shape `shared` go into a file named by its content, so graphs store them once.

    That is for the word embeddings, which are most of a small encoder.
    """
    size = 0
    for tensor in graph.graph.initializer:
        if shared and list(tensor.dims) == list(shared):
            content = tensor.raw_data
            name = f"embeddings-{hashlib.sha256(content).hexdigest()[:8]}.data"
            path.with_name(name).write_bytes(content)
            set_external_data(tensor, name, offset=0, length=len(content))
            tensor.ClearField("raw_data")
        else:
            item = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            size += item * math.prod(tensor.dims)
    is_large = size > _MAX_SINGLE_FILE
    onnx.save(graph, path, save_as_external_data=is_large, location=f"{path.name}.data")
