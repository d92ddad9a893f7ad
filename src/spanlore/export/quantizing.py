"""Quantising an encoder to int8, after evening out the inputs of its linear layers.

A few channels of a transformer are far larger than the rest, and one int8 scale for them all
leaves the rest a handful of steps. As in SmoothQuant (Xiao et al. 2023), x W = (x s) (W / s) moves
half of that excess, on a log scale, into the weights.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from spanlore.networks.encoder import Encoder
from spanlore.networks.graph_weights import INPUT_SCALE, save_graph

_PROBES = 32
_PROBE_PIECES = 16


def smooth(encoder: Encoder, example: Mapping[str, Tensor]) -> None:
    """Rescale the encoder in place. In float, its answers stay the same."""
    for layer, peaks in _input_peaks(encoder, probes(encoder, example)).items():
        scale = (peaks.median() / peaks).nan_to_num(1).clamp(1e-4, 1).sqrt()
        layer.weight.data /= scale
        layer.register_buffer(INPUT_SCALE, scale)
        layer.register_forward_pre_hook(lambda own, given: given[0] * own.get_buffer(INPUT_SCALE))


def probes(encoder: Encoder, example: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Inputs [probes, pieces] with random pieces between the example's first and last.

    The same channels are large whatever the text, so export needs no data.
    """
    vocabulary = encoder.embeddings.num_embeddings
    shape = _PROBES, min(_PROBE_PIECES, encoder.max_pieces)
    ids = torch.randint(vocabulary, shape, generator=torch.Generator().manual_seed(0))
    ids[:, [0, -1]] = example["ids"][:, [0, -1]]
    return {name: torch.zeros_like(ids) for name in example} | {"ids": ids}


def _input_peaks(encoder: Encoder, inputs: Mapping[str, Tensor]) -> dict[nn.Linear, Tensor]:
    """The largest size [channels] that each linear layer's input takes."""
    peaks = {}

    def record(layer: nn.Linear, given: tuple[Tensor, ...]) -> None:
        peaks[layer] = given[0].abs().flatten(0, -2).amax(0)

    layers = [each for each in encoder.modules() if isinstance(each, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.no_grad():
        encoder(**inputs)
    for hook in hooks:
        hook.remove()
    return peaks


def quantized(graph: onnx.ModelProto, operations: list[str], scratch: Path) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        source, target = Path(name, "float.onnx"), Path(name, "int8.onnx")
        save_graph(graph, source)
        # Without VNNI, x86 sums pairs of products in 16 bits. With 7-bit weights they fit.
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=operations,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
            use_external_data_format=True,
        )
        return onnx.load(target)
