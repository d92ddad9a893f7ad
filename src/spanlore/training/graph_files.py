"""Saving an ONNX graph, with some of its weights in files beside it."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import onnx
from onnx.external_data_helper import set_external_data

_MAX_SINGLE_FILE = 1_800_000_000  # A protocol buffer ends at 2 GB.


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
