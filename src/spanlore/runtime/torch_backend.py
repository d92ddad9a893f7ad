"""Running a member with PyTorch: on a GPU, during training, or when it was not exported."""

from collections.abc import Iterator, Sequence

import torch
from safetensors.torch import load_file

from spanlore.errors import first_line
from spanlore.features.windows import Window
from spanlore.networks.encoder import Encoder
from spanlore.networks.graph_weights import read_weights
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.folder import ModelFolder
from spanlore.text.document import Span

_BATCH_PIECES = {"cpu": 1024, "cuda": 8192}


class TorchBackend:
    """Runs padded batches of windows of like length. Padding is masked."""

    def __init__(self, network: MemberNetwork) -> None:
        self._network = network

    def predict(self, windows: Sequence[Window]) -> list[list[Span]]:
        network = self._network.eval()
        answers: list[list[Span]] = [[] for _ in windows]
        for batch in _batches(windows, _BATCH_PIECES[next(network.parameters()).device.type]):
            with torch.no_grad():
                outputs = network.outputs([windows[at] for at in batch])
            arrays = [output.detach().float().cpu().numpy() for output in outputs]
            for row, at in enumerate(batch):
                answers[at] = network.arrays.decode(windows[at], [array[row] for array in arrays])
        return answers


def load_network(folder: ModelFolder) -> MemberNetwork:
    """The folder's network. Without a file of weights, they are read back from the graphs."""
    member = folder.manifest.member
    if member.weights:
        weights = load_file(folder.file(member.weights))
    elif member.graphs:
        for data in member.graphs.data:
            folder.file(data)
        weights = read_weights(folder.file(member.graphs.encoder), "encoder.")
        weights |= read_weights(folder.file(member.graphs.head), "head.")
    else:
        raise folder.damaged("it has neither weights nor graphs")
    try:
        network = MemberNetwork(Encoder.from_config(member.encoder_config), folder.head())
        network.load_state_dict(weights)
    except (RuntimeError, ValueError, TypeError) as error:
        raise folder.damaged(
            f"its weights do not fit its settings ({first_line(error)})"
        ) from error
    return network.eval()


def _batches(windows: Sequence[Window], pieces: int) -> Iterator[list[int]]:
    order = sorted(range(len(windows)), key=lambda at: -len(windows[at].ids))
    start = 0
    while start < len(order):
        size = max(pieces // len(windows[order[start]].ids), 1)
        yield order[start : start + size]
        start += size
