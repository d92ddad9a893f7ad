"""Running an exported member on the CPU with ONNX Runtime."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from threading import Lock, Semaphore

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
    """Runs one window at a time on each of several threads.

    Dynamic int8 takes its scales from the whole input, so in a padded batch one text would change
    the scores of another.
    """

    def __init__(
        self, folder: ModelFolder, graphs: Graphs, threads: int | None, *, fast: bool = False
    ) -> None:
        data = [folder.file(each) for each in graphs.data]
        self._encoder = open_graph(folder.file((fast and graphs.fast) or graphs.encoder), data)
        self._types = graphs.types and open_graph(folder.file(graphs.types))
        self._head = open_graph(folder.file(graphs.head))
        self._rescorer = graphs.rescorer and open_graph(folder.file(graphs.rescorer), data)
        self.threads = threads or usable_cores()
        self._cores, self._turnstile = Semaphore(self.threads), Lock()

    def batches(self, lengths: Sequence[int]) -> Sequence[Sequence[int]]:
        """Runs of equal size, the same number for each thread."""
        needed = max(len(lengths) / _BATCH_WINDOWS, sum(lengths) / _BATCH_PIECES)
        count = min(self.threads * math.ceil(needed / self.threads), len(lengths))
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
        return Outputs([_run(self._encoder, own) for own in inputs])

    def read_types(self, embeddings: Array) -> Array:
        return _run(self._types, {"embeddings": embeddings})[0]

    def score(self, pieces: Outputs, inputs: Sequence[dict[str, Array]]) -> Outputs:
        pairs = zip(pieces.rows, inputs, strict=True)
        return Outputs([_run(self._head, {"pieces": vectors, **own}) for (vectors,), own in pairs])

    def rescore(self, inputs: Sequence[dict[str, Array]]) -> Outputs:
        return Outputs([_run(self._rescorer, own) for own in inputs])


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
