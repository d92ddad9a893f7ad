"""Members and grid points as Ray tasks. They write into the run's folder, which all nodes share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import ray

from spanlore.cluster.connection import check_room, enter, node_resources
from spanlore.errors import SpanloreError

_CORES = 4  # A small encoder gains little from more, where another member could use them.


@dataclass(frozen=True)
class Tasks:
    """A task whose worker dies starts again elsewhere, and goes on from its checkpoint."""

    device: str
    cores: int

    @classmethod
    def fitting(cls, device: str, cores: int | None) -> "Tasks":
        cpus, gpus = node_resources("CPU"), node_resources("GPU")
        if device not in ("auto", "cpu", "cuda"):
            raise SpanloreError(
                "On a cluster, Ray chooses the GPU. Use --device auto, cpu or cuda."
            )
        device = ("cuda" if gpus else "cpu") if device == "auto" else device
        cores = cores or (1 if device == "cuda" else min([_CORES, *cpus]))
        check_room(cores, needs_gpu=device == "cuda")
        return cls(device, cores)

    def __call__(self, runs: Mapping[str, Callable[[str], None]], mark: Path) -> Iterator[str]:
        task = ray.remote(num_cpus=self.cores, num_gpus=int(self.device == "cuda"), max_calls=1)
        start = task(_run).remote
        names = {start(run, self.device, Path.cwd(), mark): name for name, run in runs.items()}
        pending = list(names)
        while pending:
            (done,), pending = ray.wait(pending)
            ray.get(done)
            yield names[done]


def _run(run: Callable[[str], None], device: str, folder: Path, mark: Path) -> None:
    enter(folder)
    if not mark.exists():
        raise SpanloreError(
            f"{mark} is not there. Put --output on a file system that all nodes share, under the "
            "same path."
        )
    run(device)
