"""Exporting a member to ONNX, with encoder and head as separate graphs."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from spanlore.errors import SpanloreError, first_line
from spanlore.features.arrays import piece_ids
from spanlore.features.inputs import InputMaker
from spanlore.features.sentence import Sentence
from spanlore.networks.graph_weights import label_weights
from spanlore.networks.member import MemberNetwork
from spanlore.networks.smoothing import smooth
from spanlore.runtime.folder import stored
from spanlore.runtime.manifest import Graphs, Precision
from spanlore.storage.folders import new_generation
from spanlore.text.document import Span

_OPSET = 17
_MAX_SINGLE_FILE = 1_800_000_000  # A protocol buffer ends at 2 GB.


def write_graphs(
    inputs: InputMaker, network: MemberNetwork, output: Path, precision: Precision
) -> Graphs:
    """Write a new generation of graphs. Each takes one window; the head always stays float.

    For int8, the network's encoder is rescaled in place.
    """
    window = inputs.windows(Sentence(["a", "b", "c"], [Span(0, 0, ""), Span(1, 2, "")]), None)[0]
    ids = torch.from_numpy(piece_ids(window))[None]
    arrays = network.arrays.inputs(window)
    with torch.no_grad():
        head_inputs = {"pieces": network.encoder(ids)}
    head_inputs |= {name: torch.tensor(array)[None] for name, array in arrays.items()}

    folder = new_generation(output, "graphs")
    encoder, head = folder / "encoder.onnx", folder / "head.onnx"
    with _quietly(), tempfile.TemporaryDirectory(dir=folder) as scratch:
        _export(network.head, head_inputs, head, Path(scratch))
        if precision == "float":
            _export(network.encoder, {"ids": ids}, encoder, Path(scratch))
        else:
            smooth(network.encoder, ids)
            unquantized = Path(scratch) / "float.onnx"
            _export(network.encoder, {"ids": ids}, unquantized, Path(scratch))
            _quantize(unquantized, encoder, _size(network.encoder) // 4)
    return Graphs(
        precision=precision,
        encoder=stored(output, encoder),
        head=stored(output, head),
        data=[stored(output, path) for path in sorted(folder.glob("*.data"))],
    )


def _export(module: nn.Module, inputs: dict[str, Tensor], path: Path, scratch: Path) -> None:
    traced = scratch / "traced.onnx"
    try:
        # The tracing exporter needs no further packages, and takes seconds.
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
            dynamo=False,
        )
    except RuntimeError as error:
        raise SpanloreError(
            f"This encoder cannot be exported to ONNX ({first_line(error)}). To keep the model for "
            "PyTorch alone, run train again with --resume --set export=none."
        ) from error
    graph = onnx.load(traced)
    label_weights(graph, module)
    is_large = _size(module) > _MAX_SINGLE_FILE
    onnx.save(graph, path, save_as_external_data=is_large, location=f"{path.name}.data")


def _quantize(source: Path, path: Path, size: int) -> None:
    # Without VNNI, x86 sums pairs of products in 16 bits: 7-bit weights keep that from overflowing.
    quantize_dynamic(
        source,
        path,
        op_types_to_quantize=["MatMul", "Gather"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
        use_external_data_format=size > _MAX_SINGLE_FILE,
    )


def _size(module: nn.Module) -> int:
    return sum(weight.nbytes for weight in module.parameters())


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
