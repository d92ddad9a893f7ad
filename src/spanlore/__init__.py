"""Fine-grained named entity recognition for short, lower-case, misspelt text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spanlore.errors import SpanloreError
from spanlore.version import __version__

if TYPE_CHECKING:
    from spanlore.corpus.reading import read
    from spanlore.corpus.writing import write
    from spanlore.export.publishing import export
    from spanlore.integrations.frames import tag_column
    from spanlore.runtime.evaluating import evaluate
    from spanlore.runtime.loading import load
    from spanlore.runtime.recognizer import Recognizer
    from spanlore.scoring.evaluation import Evaluation
    from spanlore.text.document import Document, Entity
    from spanlore.training.api import train
    from spanlore.training.teaching.api import teach

# ONNX Runtime reads this when it is first imported, and otherwise reports usage to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Document",
    "Entity",
    "Evaluation",
    "Recognizer",
    "SpanloreError",
    "__version__",
    "evaluate",
    "export",
    "load",
    "read",
    "tag_column",
    "teach",
    "train",
    "write",
]

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Document": "text.document",
    "Entity": "text.document",
    "Evaluation": "scoring.evaluation",
    "Recognizer": "runtime.recognizer",
    "evaluate": "runtime.evaluating",
    "export": "export.publishing",
    "load": "runtime.loading",
    "read": "corpus.reading",
    "tag_column": "integrations.frames",
    "teach": "training.teaching.api",
    "train": "training.api",
    "write": "corpus.writing",
}

if not TYPE_CHECKING:
    # The first import of the package `export` binds it to this name, which the function needs.
    import_module("spanlore.export")
    del globals()["export"]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'spanlore' has no attribute {name!r}")
        return getattr(import_module(f"spanlore.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
