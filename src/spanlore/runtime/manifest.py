"""The manifest: the small file that says what a model folder holds."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from spanlore.heads.base import HeadSettings

FORMAT = 1
Precision = Literal["int8", "float"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class StoredFile(_Record):
    """A file, by its path within the folder. Its checksum is verified before it is used."""

    path: str
    sha256: str


class Graphs(_Record):
    """A member exported to ONNX. `data` holds the weights of a graph too large for one file."""

    precision: Precision
    encoder: StoredFile
    head: StoredFile
    data: list[StoredFile] = []


class Member(_Record):
    """An encoder with a head. It has weights for PyTorch, graphs for ONNX Runtime, or both."""

    encoder: str
    encoder_config: dict[str, Any]
    head: HeadSettings
    tokenizer: StoredFile
    unknown_piece: int
    special_tokens: bool
    window: int = Field(ge=8)
    weights: StoredFile | None = None
    graphs: Graphs | None = None

    def files(self) -> list[StoredFile]:
        graphs = [self.graphs.encoder, self.graphs.head, *self.graphs.data] if self.graphs else []
        return [self.tokenizer, *([self.weights] if self.weights else []), *graphs]


class Stage(_Record):
    members: list[Member] = Field(min_length=1, max_length=1)


class Run(_Record):
    """What a model was trained on and how that went: the facts behind its card."""

    fingerprint: str
    train_files: list[str]
    train_sentences: int
    dev_files: list[str]
    dev_sentences: int
    languages: list[str]
    epochs: list[dict[str, Any]] = []
    best_epoch: int = 0
    best_scores: dict[str, Any] = {}


class Manifest(_Record):
    format: int = FORMAT
    written_by: str
    labels: list[str] = Field(min_length=1)
    lowercase: bool
    recipe: dict[str, Any]
    run: Run
    stages: list[Stage] = Field(min_length=1, max_length=1)

    @property
    def member(self) -> Member:
        return self.stages[0].members[0]

    def with_member(self, **changes: Any) -> "Manifest":
        stage = Stage(members=[self.member.model_copy(update=changes)])
        return self.model_copy(update={"stages": [stage]})
