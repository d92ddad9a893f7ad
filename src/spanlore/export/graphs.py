"""Exporting a member to ONNX, with a graph for each of its parts."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from spanlore.errors import SpanloreError, first_line
from spanlore.export.fusion import fuse_attention
from spanlore.export.quantizing import probes, quantized, smooth
from spanlore.export.static_scales import activation_ranges, fix_scales
from spanlore.features.inputs import InputMaker, Sentence
from spanlore.features.windows import Array, Subwords, Window
from spanlore.knowledge.entry import MatchKind
from spanlore.knowledge.names import NameMatch
from spanlore.linking.evidence import Candidate, Evidence
from spanlore.networks.encoder import Encoder
from spanlore.networks.graph_weights import label_weights, save_graph, share_layers
from spanlore.networks.member import MemberNetwork
from spanlore.networks.open_span import ExitEncoder, FastEncoder
from spanlore.networks.rescorer import WithEmbeddings
from spanlore.runtime.folder import stored
from spanlore.runtime.manifest import Graphs, Precision
from spanlore.storage.folders import new_generation
from spanlore.text.document import Span

_OPSET = 17


def write_graphs(
    inputs: InputMaker, network: MemberNetwork, output: Path, precision: Precision
) -> Graphs:
    """Write a new generation of graphs. Only encoders are quantised.

    Each takes one window, but a static encoder takes any number that have the same length.
    For int8, the network's encoder is rescaled in place.
    """
    window = inputs.windows(Sentence(["a", "b", "c"], [Span(0, 0, ""), Span(1, 2, "")]))[0]
    folder = new_generation(output, "graphs")
    with _quietly(), tempfile.TemporaryDirectory(dir=folder) as name:
        graphs = _graphs(network, window, inputs.cutter.subwords, precision, Path(name))
        is_shared = "rescorer" in graphs or "fast" in graphs
        shape = network.encoder.embeddings.weight.shape if is_shared else None
        if "fast" in graphs:
            share_layers(graphs["encoder"], graphs["fast"], folder / "layers.data", shape)
        for part, graph in graphs.items():
            save_graph(graph, folder / f"{part}.onnx", shape)
    return Graphs(
        precision=precision,
        data=[stored(output, path) for path in sorted(folder.glob("*.data"))],
        **{part: stored(output, folder / f"{part}.onnx") for part in graphs},
    )


def _graphs(
    network: MemberNetwork, window: Window, subwords: Subwords, precision: Precision, scratch: Path
) -> dict[str, onnx.ModelProto]:
    """Each of the network's parts, traced with this window."""
    encoder, codec, is_int8 = network.encoder, network.codec, precision != "float"
    ids = _tensors(codec.encoder_inputs(window))
    with torch.no_grad():
        spans = {"pieces": encoder(**ids), **_tensors(codec.inputs(window))}
        outputs = [each[0].numpy() for each in network.head(**spans)]
    if is_int8:
        smooth(encoder, ids)
    graphs = {
        "head": _traced(network.head, spans, scratch),
        "encoder": encoder_graph(encoder, encoder, ids, precision, scratch),
    }
    if network.types and isinstance(encoder, ExitEncoder):
        graphs["fast"] = encoder_graph(
            encoder, FastEncoder(encoder).eval(), ids, precision, scratch
        )
        graphs["types"] = _traced(network.types, {"embeddings": spans["pieces"]}, scratch)
    if network.rescorer:
        proposals = codec.proposals(window, outputs, spans["pieces"][0].numpy())
        arrays = codec.rescorer_inputs(_example_evidence(), proposals, subwords)
        whole = WithEmbeddings(network.rescorer, encoder.embeddings).eval()
        graph = _traced(whole, _tensors(arrays), scratch, labelled=network.rescorer)
        graphs["rescorer"] = quantized(graph, ["Gather"], scratch) if is_int8 else graph
    return graphs


def encoder_graph(
    encoder: Encoder, part: nn.Module, ids: dict[str, Tensor], precision: Precision, scratch: Path
) -> onnx.ModelProto:
    """The graph of `part`, which is the encoder or its early exit."""
    graph = _traced(part, ids, scratch)
    if precision != "float":
        graph = quantized(graph, ["MatMul", "Gather"], scratch)
    fuse_attention(graph, encoder.config.get("num_attention_heads", 0))
    if precision == "static":
        arrays = {name: each.numpy() for name, each in probes(encoder, ids).items()}
        fix_scales(graph, activation_ranges(graph, arrays, scratch))
    return graph


def _example_evidence() -> Evidence:
    """Of the right form, for tracing the rescorer."""
    match = NameMatch(0, False, False, False, 0, MatchKind.TITLE, 0, 0, 1)
    edges, candidates = np.arange(3), [[Candidate(match, None, ["a"])] * 3, [], []]
    return Evidence(range(3), edges, edges, "abc", candidates, True, True)


def _tensors(arrays: dict[str, Array]) -> dict[str, Tensor]:
    return {name: torch.tensor(array)[None] for name, array in arrays.items()}


def _traced(
    module: nn.Module, inputs: dict[str, Tensor], scratch: Path, labelled: nn.Module | None = None
) -> onnx.ModelProto:
    """The weights of `labelled`, by default the whole module, can be read back from the graph."""
    traced = scratch / "traced.onnx"
    try:
        # This exporter is deprecated, so pyproject.toml caps PyTorch. Fusing attention matches the
        # graphs that it writes, and the newer exporter writes others.
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            str(traced),
            input_names=list(inputs),
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in range(1, tensor.ndim)}
                for name, tensor in inputs.items()
            },
            opset_version=_OPSET,
            do_constant_folding=labelled is None,
            dynamo=False,
        )
    except RuntimeError as error:
        raise SpanloreError(
            f"This encoder cannot be exported to ONNX ({first_line(error)}). To keep the model for "
            "PyTorch alone, run train again with --resume --set export=none."
        ) from error
    graph = onnx.load(traced)
    label_weights(graph, labelled or module)
    return graph


@contextmanager
def _quietly() -> Iterator[None]:
    """The tracer and the quantizer give advice meant for their own callers, not for ours."""
    root = logging.getLogger()
    silence = logging.NullHandler()
    root.addHandler(silence)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        root.removeHandler(silence)
