"""Evening out the inputs of an encoder's linear layers, so that int8 loses less of them.

A few channels of a transformer are far larger than the rest, and one int8 scale for them all
leaves the rest a handful of steps. As in SmoothQuant (Xiao et al. 2023), x W = (x s) (W / s) moves
half of that excess, on a log scale, into the weights.
"""

import torch
from torch import Tensor, nn

from spanlore.networks.encoder import Encoder

_SCALE = "input_scale"
_PROBES = 32
_PROBE_PIECES = 16


def smooth(encoder: Encoder, template: Tensor) -> None:
    """Rescale the encoder in place. In float, its answers stay the same."""
    for layer, peaks in _input_peaks(encoder, _probes(encoder, template)).items():
        scale = (peaks.median() / peaks).nan_to_num(1).clamp(1e-4, 1).sqrt()
        layer.weight.data /= scale
        layer.register_buffer(_SCALE, scale)
        layer.register_forward_pre_hook(lambda own, given: given[0] * own.get_buffer(_SCALE))


def unsmoothed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A smoothed encoder's weights, as an ordinary one takes them."""
    plain = dict(weights)
    for name in weights:
        if name.endswith(f".{_SCALE}"):
            layer = name.removesuffix(_SCALE)
            plain[f"{layer}weight"] = weights[f"{layer}weight"] * plain.pop(name)
    return plain


def _probes(encoder: Encoder, template: Tensor) -> Tensor:
    """Random pieces [probes, pieces] between the first and last of `template` [1, pieces].

    The same channels are large whatever the text, so export needs no data.
    """
    vocabulary = encoder.embeddings.num_embeddings
    shape = _PROBES, min(_PROBE_PIECES, encoder.max_pieces)
    ids = torch.randint(vocabulary, shape, generator=torch.Generator().manual_seed(0))
    ids[:, [0, -1]] = template[:, [0, -1]]
    return ids


def _input_peaks(encoder: Encoder, ids: Tensor) -> dict[nn.Linear, Tensor]:
    """The largest size [channels] that each linear layer's input takes."""
    peaks = {}

    def record(layer: nn.Linear, given: tuple[Tensor, ...]) -> None:
        peaks[layer] = given[0].abs().flatten(0, -2).amax(0)

    layers = [each for each in encoder.modules() if isinstance(each, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.no_grad():
        encoder(ids)
    for hook in hooks:
        hook.remove()
    return peaks
