"""Running a member with PyTorch: on a GPU, during training, or when it was not exported."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from spanlore.errors import first_line
from spanlore.features.windows import Array, pad
from spanlore.networks.encoder import Encoder
from spanlore.networks.graph_weights import read_weights
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Member
from spanlore.runtime.pipeline import Outputs

_BATCH_PIECES = {"cpu": 1024, "cuda": 8192}


class TorchBackend:
    """Runs padded batches of windows of like length. Padding is masked.

    Gradients are kept only while the network is in training mode.
    """

    threads = 1  # PyTorch spreads each batch over the cores itself.

    def __init__(self, network: MemberNetwork, *, fast: bool = False) -> None:
        self._network, self._options = network, {"fast": True} if fast else {}
        self._device = next(network.head.parameters()).device

    def batches(self, lengths: Sequence[int]) -> Sequence[Sequence[int]]:
        order = sorted(range(len(lengths)), key=lambda at: -lengths[at])
        batches, start = [], 0
        while start < len(order):
            size = max(_BATCH_PIECES[self._device.type] // lengths[order[start]], 1)
            batches.append(order[start : start + size])
            start += size
        return batches

    def turn(self) -> AbstractContextManager[object]:
        return nullcontext()

    def encode(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        encoder, ids = self._network.encoder, [row["ids"] for row in inputs]
        mask = self.padded([np.ones_like(row) for row in ids])
        named = self._named(inputs) | {"ids": self.padded(ids, encoder.padding), "mask": mask}
        with torch.set_grad_enabled(self._network.training):
            return _outputs([encoder(**named, **self._options)])

    def read_types(self, embeddings: Array) -> Array:
        assert self._network.types, "Only a member that reads types is asked for any."
        with torch.no_grad():
            return _outputs([self._network.types(self.padded([embeddings]))]).rows[0][0]

    def score(self, pieces: Outputs, inputs: Sequence[dict[str, Array]]) -> Outputs:
        network = self._network
        with torch.set_grad_enabled(network.training):
            return _outputs(network.head(network.dropout(pieces.tensors[0]), **self._named(inputs)))

    def rescore(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        network = self._network
        assert network.rescorer, "Only a member with a rescorer is given a linker."
        # In bf16, a CPU compiles a kernel for each shape, and the rescorer's shapes seldom recur.
        with torch.set_grad_enabled(network.training), torch.autocast("cpu", enabled=False):
            return _outputs(network.rescorer(network.encoder.embeddings, **self._named(inputs)))

    def padded(self, arrays: Sequence[Array], fill: int = 0) -> Tensor:
        """The arrays as one tensor [batch, ...] on the network's device."""
        return torch.from_numpy(pad(arrays, fill)).to(self._device)

    def _named(self, inputs: Sequence[dict[str, Array]]) -> dict[str, Tensor]:
        return {name: self.padded([row[name] for row in inputs]) for name in inputs[0]}


def _outputs(tensors: Sequence[Tensor]) -> Outputs:
    arrays = [tensor.detach().float().cpu().numpy() for tensor in tensors]
    return Outputs(list(zip(*arrays, strict=True)), tensors)


def load_network(folder: ModelFolder, member: Member, *, to_train: bool = False) -> MemberNetwork:
    """A member's network. Without a file of weights, they are read back from the graphs."""
    if member.weights:
        weights = load_file(folder.file(member.weights))
    elif graphs := member.graphs:
        data, weights = list(map(folder.file, graphs.data)), {}
        for part in ("fast", "encoder", "head", "types", "rescorer"):
            if graph := getattr(graphs, part):
                prefix = "" if part == "fast" else f"{part}."
                weights |= read_weights(folder.file(graph), prefix, data, dithered=to_train)
    else:
        raise folder.damaged("it has neither weights nor graphs")
    try:
        encoder = Encoder.from_config(member.encoder_config)
        network = MemberNetwork(encoder, member.make_head(), rescores=member.reads_vectors)
        network.load_state_dict(weights)
    except (RuntimeError, ValueError, TypeError) as error:
        raise folder.damaged(
            f"its weights do not fit its settings ({first_line(error)})"
        ) from error
    return network.eval()
