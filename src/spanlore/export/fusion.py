"""Fusing the attention of a traced encoder into one operator of ONNX Runtime for each layer."""

from collections.abc import Sequence
from typing import Any

import onnx
from onnx import NodeProto, helper, numpy_helper

_DOMAIN = "com.microsoft"
# Each path lists the operations that lead to a value, from the last back to the first.
_SCORES = ("Reshape", "Transpose", "Reshape", "MatMul", "Softmax", "MatMul")
_SCALED_HEADS = ("Mul", "Transpose", "Reshape")
_HEADS = ("Transpose", "Reshape")

Makers = dict[str, NodeProto]


def fuse_attention(model: onnx.ModelProto, heads: int) -> None:
    """Replace each softmax(QKᵀ · scale)V. Attention with a mask, bias or rotation stays as it is.

    On a short sentence, moving values to and from the heads costs more than the products do.
    """
    nodes = model.graph.node
    makers = {output: node for node in nodes for output in node.output}
    fused = [(node, _fused(makers, node, heads)) for node in nodes if node.output]
    if replaced := [(old, new) for old, new in fused if new]:
        for old, new in replaced:
            old.CopyFrom(new)
        add_runtime_operators(model)
        drop_unused(model.graph)


def add_runtime_operators(model: onnx.ModelProto) -> None:
    """Let the graph use the operators that only ONNX Runtime has."""
    if all(each.domain != _DOMAIN for each in model.opset_import):
        model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))


def runtime_node(
    operation: str, inputs: Sequence[str], replaced: NodeProto, **attributes: Any
) -> NodeProto:
    """One of those operators, with the name and outputs of the node whose place it takes."""
    return helper.make_node(
        operation, inputs, replaced.output, name=replaced.name, domain=_DOMAIN, **attributes
    )


def _fused(makers: Makers, last: NodeProto, heads: int) -> NodeProto | None:
    if not (path := _path(makers, last.output[0], _SCORES)):
        return None
    mixing, scores = path[3], path[5]
    query, key = (_path(makers, name, _SCALED_HEADS) for name in scores.input)
    value = _path(makers, mixing.input[1], _HEADS)
    if not (query and key and value):
        return None
    query_scale, key_scale = (_constant(makers, each[0].input[1]) for each in (query, key))
    if not (query_scale and key_scale):
        return None
    inputs = [each[-1].input[0] for each in (query, key, value)]
    scale = query_scale * key_scale
    return runtime_node("MultiHeadAttention", inputs, last, num_heads=heads, scale=scale)


def _path(makers: Makers, name: str, operations: Sequence[str]) -> list[NodeProto] | None:
    """The nodes that make `name`, following each one's first input, if they are these."""
    path = []
    for operation in operations:
        node = makers.get(name)
        if node is None or node.op_type != operation:
            return None
        path.append(node)
        name = node.input[0]
    return path


def _constant(makers: Makers, name: str) -> float | None:
    node = makers.get(name)
    if node is None or node.op_type != "Constant":
        return None
    return float(numpy_helper.to_array(node.attribute[0].t).item())


def drop_unused(graph: onnx.GraphProto) -> None:
    """Remove the nodes that no output needs, and the shapes that were inferred before."""
    needed = {output.name for output in graph.output}
    for at in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[at].output):
            del graph.node[at]
        else:
            needed.update(graph.node[at].input)
    del graph.value_info[:]
