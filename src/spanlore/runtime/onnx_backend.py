"""Running an exported member on the CPU with ONNX Runtime."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, pairwise
from pathlib import Path
from threading import Lock, Semaphore

import numpy as np
import onnxruntime

from spanlore.features.windows import Array
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Graphs
from spanlore.runtime.pipeline import Outputs
from spanlore.workers import usable_cores

# The encoder evicts everything else from the processor's caches, so the windows of a batch take
# each step together. A batch stays small, because other callers wait for it to end.
_BATCH_WINDOWS, _BATCH_PIECES = 16, 512
_FROM_MEMORY = "add_external_initializers_from_files_in_memory"


class OnnxBackend:
    """Runs windows on several threads, each of which has one core.

    Dynamic int8 takes its scales from the whole input, so in a batch one text would change the
    scores of another. Only an encoder with static scales reads several windows at once, and only
    those of one length, since padding would change the order of its sums.
    """

    def __init__(
        self, folder: ModelFolder, graphs: Graphs, threads: int | None, *, fast: bool = False
    ) -> None:
        data = [folder.file(each) for each in graphs.data]
        self._encoder = open_graph(folder.file((fast and graphs.fast) or graphs.encoder), data)
        self._types = graphs.types and open_graph(folder.file(graphs.types))
        self._head = open_graph(folder.file(graphs.head))
        self._rescorer = graphs.rescorer and open_graph(folder.file(graphs.rescorer), data)
        self._is_static = graphs.precision == "static"
        self.threads = threads or usable_cores()
        self._cores, self._turnstile = Semaphore(self.threads), Lock()

    def batches(self, lengths: Sequence[int]) -> Sequence[Sequence[int]]:
        """Batches of equal size, the same number for each thread."""
        needed = max(len(lengths) / _BATCH_WINDOWS, sum(lengths) / _BATCH_PIECES)
        count = min(self.threads * math.ceil(needed / self.threads), len(lengths))
        if self._is_static:
            return _by_length(lengths, count)
        edges = [at * len(lengths) // count for at in range(count + 1)]
        return [range(start, stop) for start, stop in pairwise(edges)]

    @contextmanager
    def turn(self) -> Iterator[None]:
        # A waiting caller holds the turnstile, so one that has just had a turn cannot jump ahead.
        with self._turnstile:
            self._cores.acquire()
        try:
            yield
        finally:
            self._cores.release()

    def encode(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        if not self._is_static:
            return Outputs([_run(self._encoder, own) for own in inputs])
        rows: list[Sequence[Array]] = []
        for _, group in groupby(inputs, lambda own: len(own["ids"])):
            alike = list(group)
            batch = {name: np.array([own[name] for own in alike]) for name in alike[0]}
            rows += zip(*self._encoder.run(None, batch), strict=True)
        return Outputs(rows)

    def read_types(self, embeddings: Array) -> Array:
        return _run(self._types, {"embeddings": embeddings})[0]

    def score(self, pieces: Outputs, inputs: Sequence[dict[str, Array]]) -> Outputs:
        pairs = zip(pieces.rows, inputs, strict=True)
        return Outputs([_run(self._head, {"pieces": vectors, **own}) for (vectors,), own in pairs])

    def rescore(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        return Outputs([_run(self._rescorer, own) for own in inputs])


def _by_length(lengths: Sequence[int], count: int) -> list[list[int]]:
    """Up to `count` batches of about as many pieces, in which equal lengths stand together."""
    batches: list[list[int]] = [[] for _ in range(count)]
    done, total = 0, sum(lengths)
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        batches[(2 * done + lengths[at]) * count // (2 * total)].append(at)
        done += lengths[at]
    return [batch for batch in batches if batch]


def _run(graph: onnxruntime.InferenceSession, inputs: dict[str, Array]) -> list[Array]:
    """Run a batch of one. Neither the inputs nor the outputs have a batch axis."""
    batch = {name: array[None] for name, array in inputs.items()}
    return [output[0] for output in graph.run(None, batch)]


def open_graph(path: Path, data: Sequence[Path] = ()) -> onnxruntime.InferenceSession:
    """A session that runs on the calling thread alone. `data` are the files of its weights."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # From 1.24 on, ONNX Runtime refuses weights behind links such as the Hub's cache has.
    if any(each.is_symlink() for each in data) and hasattr(options, _FROM_MEMORY):
        contents = {each.name: each.read_bytes() for each in data}
        buffers = list(contents.values())
        getattr(options, _FROM_MEMORY)(list(contents), buffers, list(map(len, buffers)))
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
