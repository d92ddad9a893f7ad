"""Running an exported member on the CPU with ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime

from spanlore.features.arrays import Array, piece_ids
from spanlore.features.windows import Window
from spanlore.heads.base import Head
from spanlore.heads.rescoring import Rescoring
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
        self._rescorer_graph = graphs.rescorer and _session(folder.file(graphs.rescorer))
        self._threads = threads or usable_cores()

    def run(self, windows: Sequence[Window], finish: Finish[T]) -> list[T]:
        def one(window: Window) -> T:
            outputs = self._outputs(window)
            if self._rescorer_graph and (asked := Rescoring.of(self._head, window, outputs[0])):
                return finish(*asked.merged(_run(self._rescorer_graph, asked.inputs)))
            return finish(window, outputs)

        if self._threads == 1 or len(windows) < 2:
            return list(map(one, windows))
        # No thread outlives the call, so a process that has tagged can still fork.
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(one, windows))

    def _outputs(self, window: Window) -> list[Array]:
        (pieces,) = _run(self._encoder_graph, {"ids": piece_ids(window)})
        return _run(self._head_graph, {"pieces": pieces, **self._head.inputs(window)})


def _run(graph: onnxruntime.InferenceSession, inputs: dict[str, Array]) -> list[Array]:
    batch = {name: array[None] for name, array in inputs.items()}
    return [output[0] for output in graph.run(None, batch)]


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
