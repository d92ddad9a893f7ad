"""Fixing the int8 scales of an encoder's activations, so that texts can share a batch.

Dynamic int8 takes each scale from the whole input, which lets one text change another's vectors.
Run alone, a short text spends most of its time waiting for the weights to come from memory.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from spanlore.export.fusion import add_runtime_operators, drop_unused, runtime_node
from spanlore.features.windows import Array
from spanlore.networks.graph_weights import save_graph
from spanlore.runtime.onnx_backend import open_graph

Ranges = Mapping[str, tuple[float, float]]
_STEPS = 255


def activation_ranges(model: onnx.ModelProto, probes: Mapping[str, Array], scratch: Path) -> Ranges:
    """The least and greatest value that each quantised activation takes on the probes."""
    watched = onnx.ModelProto()
    watched.CopyFrom(model)
    names = [node.input[0] for node in _quantizers(model)]
    watched.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    save_graph(watched, path := scratch / "watched.onnx")
    session = open_graph(path)
    runs = (
        session.run(names, {name: each[at : at + 1] for name, each in probes.items()})
        for at in range(len(probes["ids"]))
    )
    extremes = np.array([[(each.min(), each.max()) for each in run] for run in runs])
    lows, highs = extremes[..., 0].min(axis=0, initial=0), extremes[..., 1].max(axis=0, initial=0)
    return dict(zip(names, zip(lows.tolist(), highs.tolist(), strict=True), strict=True))


def fix_scales(model: onnx.ModelProto, ranges: Ranges) -> None:
    """Quantise each activation within its range, and let the graph take a batch of any size."""
    graph = model.graph
    _fuse_products(graph)
    for node in _quantizers(model):
        (activation,), (rounded, scale, zero) = node.input, node.output
        low, high = ranges[activation]
        step = (high - low) / _STEPS or 1.0
        graph.initializer.append(numpy_helper.from_array(np.array(step, np.float32), scale))
        graph.initializer.append(numpy_helper.from_array(np.array(round(-low / step), "u1"), zero))
        node.CopyFrom(helper.make_node("QuantizeLinear", [activation, scale, zero], [rounded]))
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    add_runtime_operators(model)
    drop_unused(graph)


def _quantizers(model: onnx.ModelProto) -> list[NodeProto]:
    return [node for node in model.graph.node if node.op_type == "DynamicQuantizeLinear"]


def _fuse_products(graph: onnx.GraphProto) -> None:
    """Join each integer product with its scaling and its bias.

    ONNX Runtime does this by itself only for dynamic scales.
    """
    makers = {output: node for node in graph.node for output in node.output}
    users = {name: node for node in graph.node for name in node.input}
    shapes = {each.name: each.dims for each in graph.initializer}
    for product in [node for node in graph.node if node.op_type == "MatMulInteger"]:
        last = users[users[product.output[0]].output[0]]  # A cast, and then the scaling.
        inputs = [*product.input[:2], *makers[last.input[1]].input, *product.input[2:]]
        after = users.get(last.output[0])
        if after and after.op_type == "Add" and len(shapes.get(after.input[0], ())) == 1:
            inputs, last = [*inputs, after.input[0]], after
        last.CopyFrom(runtime_node("MatMulIntegerToFloat", inputs, last))
