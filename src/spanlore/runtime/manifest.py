"""The manifest: the small file that says what a model folder holds."""

import math
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from spanlore.features.inputs import ContextSettings
from spanlore.heads import HEADS
from spanlore.heads.head import Head, HeadSettings
from spanlore.version import __version__

FORMAT = 2  # The newest that opens. Only the head `open-span` and static scales need it.
Precision = Literal["int8", "static", "float"]  # `static` is int8 with fixed scales.
Combine = Literal["vote", "average"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


class StoredFile(_Record):
    """A file, by its path within the folder. Its checksum is verified before it is used."""

    path: str
    sha256: str


class Graphs(_Record):
    """A member exported to ONNX. `data` holds weights that graphs share, or that are too large."""

    precision: Precision
    encoder: StoredFile
    head: StoredFile
    rescorer: StoredFile | None = None
    fast: StoredFile | None = None
    types: StoredFile | None = None
    data: list[StoredFile] = []

    def files(self) -> list[StoredFile]:
        optional = filter(None, (self.rescorer, self.fast, self.types))
        return [self.encoder, self.head, *optional, *self.data]


class Run(_Record):
    """What a member was trained on and how that went: the facts behind its card."""

    seed: int
    train_files: list[str]
    train_sentences: int
    dev_files: list[str]
    dev_sentences: int
    languages: list[str]
    epochs: list[dict[str, Any]] = []
    best_epoch: int = 0
    best_scores: dict[str, Any] = {}

    @property
    def score(self) -> float:
        return float(self.best_scores["macro"]["f1"])


class Member(_Record):
    """An encoder, a head and a context, with weights for PyTorch, graphs for ONNX, or both.

    Only training on mentions lets it type by name, which `reads_types` says.
    """

    labels: list[str] = Field(min_length=1)
    lowercase: bool
    encoder: str
    encoder_config: dict[str, Any]
    head: HeadSettings
    context: ContextSettings
    tokenizer: StoredFile
    unknown_piece: int
    special_tokens: bool
    window: int = Field(ge=8)
    weights: StoredFile | None = None
    graphs: Graphs | None = None
    run: Run
    reads_types: bool = False
    has_exit: bool = False

    @property
    def takes_spans(self) -> bool:
        return HEADS[self.head.head].takes_spans

    @property
    def reads_vectors(self) -> bool:
        return self.context.is_vectors

    @property
    def fits_format_1(self) -> bool:
        is_static = self.graphs is not None and self.graphs.precision == "static"
        return self.head.head != "open-span" and not is_static

    def make_head(self) -> Head:
        """The NumPy side of its head."""
        return HEADS[self.head.head](self.labels, self.head)

    def files(self) -> list[StoredFile]:
        graphs = self.graphs.files() if self.graphs else []
        return [self.tokenizer, *([self.weights] if self.weights else []), *graphs]

    def scores_like(self, other: "Member") -> bool:
        """Whether the two score the same things in the same order, and so can be averaged."""
        shape = {"labels", "lowercase", "head", "special_tokens", "window"}
        is_same = self.model_dump(include=shape) == other.model_dump(include=shape)
        return is_same and self.tokenizer.sha256 == other.tokenizer.sha256


class Stage(_Record):
    members: list[Member] = Field(min_length=1)
    combine: Combine = "vote"

    @model_validator(mode="after")
    def _members_fit_together(self) -> Self:
        first = self.members[0]
        if any(member.takes_spans != first.takes_spans for member in self.members):
            raise ValueError("only some members take spans")
        if self.combine == "average" and not all(map(first.scores_like, self.members)):
            raise ValueError("the members cannot be averaged")
        return self


class Curve(BaseModel):
    """Platt scaling: sigmoid(slope * logit(score) + shift).

    A calibrated score of 0.8 means that 8 in 10 such entities have the right edges and type.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    slope: float = Field(default=1.0, gt=0)
    shift: float = 0.0

    def __call__(self, score: float) -> float:
        return (1 + math.tanh((self.slope * logit(score) + self.shift) / 2)) / 2


class Calibration(_Record):
    """`informed` is for tagging with an encyclopaedia, and `plain` for a catalogue or nothing."""

    plain: Curve
    informed: Curve


def logit(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


class KnowledgeFacts(_Record):
    """The knowledge that a model was trained with. It can tag with any other."""

    entries: int
    bare_names: int
    sources: list[str]
    revision: str


class StageReport(_Record):
    """A stage's dev scores, by row and then by language or subset, and what went wrong in it.

    `empty` has the share of dev inputs in which each context adds nothing.
    """

    scores: dict[str, dict[str, float]]
    empty: dict[str, float] = {}
    collapsed: list[str] = []


class Manifest(_Record):
    """`fingerprint` is that of the data. Joined models have none, no reports and no calibration."""

    format: int = 1
    written_by: str = f"spanlore {__version__}"
    recipe: dict[str, Any] = {}
    fingerprint: str = ""
    knowledge: KnowledgeFacts | None = None
    calibration: Calibration | None = None
    stages: list[Stage] = Field(min_length=1, max_length=2)
    reports: list[StageReport] = []

    @property
    def members(self) -> list[Member]:
        return [member for stage in self.stages for member in stage.members]

    @property
    def member(self) -> Member:
        """The member of a model that has only one."""
        (only,) = self.members
        return only

    @property
    def labels(self) -> list[str]:
        return sorted({label for member in self.stages[-1].members for label in member.labels})

    @property
    def needs_knowledge(self) -> bool:
        return any(member.context.is_pasted for member in self.members)

    @property
    def reads_vectors(self) -> bool:
        return any(member.reads_vectors for member in self.members)

    @property
    def reads_types(self) -> bool:
        return len(self.members) == 1 and self.member.reads_types

    def with_members(self, change: Callable[[Member], Member]) -> "Manifest":
        stages = [stage.changed(members=list(map(change, stage.members))) for stage in self.stages]
        return self.changed(stages=stages)
