"""Running an exported member on the CPU with ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime

from spanlore.features.arrays import Array, piece_ids
from spanlore.features.windows import Window
from spanlore.heads.base import Head
from spanlore.runtime.backend import Finish, T
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.manifest import Graphs
from spanlore.workers import usable_cores


class OnnxBackend:
    """Runs one window at a time on each of several threads.

    Dynamic int8 takes its scales from the whole input, so in a batch one text would change the
    scores of another. Single windows also need no padding.
    """

    def __init__(
        self, folder: ModelFolder, graphs: Graphs, head: Head, threads: int | None
    ) -> None:
        for data in graphs.data:
            folder.file(data)
        self._head = head
        self._encoder_graph = _session(folder.file(graphs.encoder))
        self._head_graph = _session(folder.file(graphs.head))
        self._threads = threads or usable_cores()

    def run(self, windows: Sequence[Window], finish: Finish[T]) -> list[T]:
        def one(window: Window) -> T:
            return finish(window, self._outputs(window))

        if self._threads == 1 or len(windows) < 2:
            return list(map(one, windows))
        # No thread outlives the call, so a process that has tagged can still fork.
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(one, windows))

    def _outputs(self, window: Window) -> list[Array]:
        (pieces,) = self._encoder_graph.run(None, {"ids": piece_ids(window)[None]})
        inputs = {name: array[None] for name, array in self._head.inputs(window).items()}
        return [output[0] for output in self._head_graph.run(None, {"pieces": pieces, **inputs})]


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
