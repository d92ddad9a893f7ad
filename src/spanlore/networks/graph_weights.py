"""Keeping PyTorch's names on the weights in an ONNX graph, so that they can be read back.

This is what lets a model that ships as int8 graphs alone run on a GPU.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnx.external_data_helper import ExternalDataInfo, uses_external_data
from torch import Tensor, nn

from spanlore.features.arrays import Array
from spanlore.networks.smoothing import unsmoothed

_KEY = "spanlore.weights"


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


def read_weights(path: Path, prefix: str, data: Sequence[Path]) -> dict[str, Tensor]:
    """The weights of a labelled graph as floats, under their PyTorch names after `prefix`.

    `data` are the only other files that the graph may name.
    """
    graph = onnx.load(path, load_external_data=False)
    for tensor in filter(uses_external_data, graph.graph.initializer):
        _fill(tensor, {each.name: each for each in data})
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.graph.initializer}
    places = json.loads(next(each.value for each in graph.metadata_props if each.key == _KEY))
    weights = {}
    for name, (holder, transposed) in places.items():
        if holder in arrays:
            array = arrays[holder]
        else:
            steps = arrays[f"{holder}_quantized"].astype(np.float32)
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
