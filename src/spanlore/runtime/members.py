"""Choosing the back end of each member, and which members stay in memory."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from spanlore.errors import SpanloreError, needs_extra
from spanlore.runtime.backend import Backend
from spanlore.runtime.ensemble import Ensemble, Voter
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Member
from spanlore.runtime.onnx_backend import OnnxBackend

_USABLE_SHARE = 0.5  # The rest is for the networks' own work, and for loading.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    """`memory` is the gigabytes that members' weights may fill."""

    device: str = "cpu"
    threads: int | None = None
    memory: float | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise SpanloreError(f"{self.threads} threads cannot tag. Give 1 or more.")

    def uses_graphs(self, member: Member) -> bool:
        return self.device == "cpu" and member.graphs is not None


def load_stages(folder: ModelFolder, hardware: Hardware) -> tuple[list[Ensemble], bool]:
    """Every stage of the model, and whether some members must take turns in memory."""
    members = folder.manifest.members
    staying = _staying([_size(folder, member, hardware) for member in members], hardware)
    voters = (voter(folder, each, hardware, stays=at < staying) for at, each in enumerate(members))
    stages = [
        Ensemble(list(islice(voters, len(stage.members))), stage.combine)
        for stage in folder.manifest.stages
    ]
    if staying < len(members):
        logger.info("%d of %d members take turns in memory.", len(members) - staying, len(members))
    return stages, staying < len(members)


def voter(folder: ModelFolder, member: Member, hardware: Hardware, *, stays: bool) -> Voter:
    load: Callable[[], Backend] = partial(_backend, folder, member, hardware)
    loaded = load() if stays else None
    return Voter(folder.inputs(member), member.arrays(), lambda: loaded or load())


def _staying(sizes: Sequence[int], hardware: Hardware) -> int:
    """How many stay loaded, leaving room for the largest of the others to come and go."""
    if len(sizes) == 1:
        return 1
    budget = _free(hardware.device) if hardware.memory is None else hardware.memory * 1e9
    fits = (
        n for n in range(len(sizes) + 1) if sum(sizes[:n]) + max(sizes[n:], default=0) <= budget
    )
    return len(sizes) if sum(sizes) <= budget else max(fits, default=0)


def _free(device: str) -> float:
    if device == "cpu":
        import psutil

        return _USABLE_SHARE * float(psutil.virtual_memory().available)
    with needs_extra("train", "A GPU"):
        import torch

        from spanlore.networks.devices import find_device
    return _USABLE_SHARE * torch.cuda.mem_get_info(find_device(device))[0]


def _size(folder: ModelFolder, member: Member, hardware: Hardware) -> int:
    if member.weights and not hardware.uses_graphs(member):
        return folder.size(member.weights)
    if member.graphs is None:
        raise folder.damaged("it has neither weights nor graphs")
    is_unpacked = member.graphs.precision == "int8" and not hardware.uses_graphs(member)
    return sum(map(folder.size, member.graphs.files())) * (4 if is_unpacked else 1)


def _backend(folder: ModelFolder, member: Member, hardware: Hardware) -> Backend:
    if member.graphs and hardware.uses_graphs(member):
        return OnnxBackend(folder, member.graphs, member.arrays(), hardware.threads)
    purpose = "A model that is not exported" if hardware.device == "cpu" else "A GPU"
    with needs_extra("train", purpose):
        import torch

        from spanlore.networks.devices import find_device
        from spanlore.runtime.torch_backend import TorchBackend, load_network
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    target = find_device(hardware.device)
    return TorchBackend(load_network(folder, member).to(target))
