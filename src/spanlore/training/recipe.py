"""A member's settings with their defaults and limits, and the settings of a whole system."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from spanlore.errors import SpanloreError
from spanlore.features.inputs import CONTEXT_VERSION, ContextName
from spanlore.heads.head import SPAN_HEADS, HeadSettings
from spanlore.runtime.manifest import Combine, Precision

SPANS, TYPES, ONLY = "spans", "types", ""
OF_THE_RUN = (
    "lowercase",
    "mentions",
    "multilingual",
    "dev_share",
    "min_dev",
    "keep",
    "fully_labelled",
    "allow_unseen_types",
    "export",
    "folds",
)
_OF_THE_PLAN = ("head", "context", "seeds", "combine", "variant")

Table = dict[str, Any]


class Recipe(HeadSettings):
    """Every setting, with its default. docs/recipes.md explains them."""

    description: str = ""
    credits: str = ""
    variant: str | None = None

    encoder: str
    layers: int = Field(0, ge=0)
    start_from: str = ""
    lowercase: bool | Literal["auto"] = "auto"
    special_tokens: bool = True
    window: int = Field(128, ge=8)
    dropout: float = Field(0.1, ge=0, lt=1)
    attention_dropout: bool = True
    freeze_embeddings: bool = False
    freeze_tagger: bool = False

    keep: bool = False
    fully_labelled: bool = False
    replay: int = Field(600, ge=1)

    context: ContextName = "none"
    context_pieces: int = Field(512, ge=1)
    paragraph_words: int = Field(50, ge=1)
    context_version: int = Field(CONTEXT_VERSION, ge=1, le=CONTEXT_VERSION)
    aliases: bool = False
    multilingual: bool | Literal["auto"] = "auto"

    seeds: int = Field(1, ge=1, le=1000)
    combine: Combine = "vote"
    folds: int = Field(0, ge=0, le=100)

    seed: int = Field(1, ge=0, lt=2**31)
    epochs: int = Field(5, ge=1)
    min_steps: int = Field(0, ge=0)
    fill_epochs: bool = False
    minutes: float = Field(0.0, ge=0)
    patience: int = Field(3, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    head_learning_rate: float = Field(0.0, ge=0)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(0.0, ge=0, lt=1)
    weight_decay: float = Field(0.0, ge=0)
    clip_norm: float = Field(0.0, ge=0)
    mixed_precision: Literal["auto", "no", "bf16", "fp16"] = "auto"

    entity_free: float = Field(0.0, ge=0, le=1)
    fragments: float = Field(0.0, ge=0, le=1)
    resplit: float = Field(0.0, ge=0, le=1)
    rejoin: float = Field(0.0, ge=0, le=1)
    punctuate: float = Field(0.0, ge=0, le=1)
    typos: float = Field(0.0, ge=0, le=1)
    invented: float = Field(0.0, ge=0, le=1)
    uncased: float = Field(0.0, ge=0, le=1)
    swaps: float = Field(0.0, ge=0, le=1)

    mentions: str = ""
    mention_sentences: int = Field(100_000, ge=1)
    linked_mentions: float = Field(0.25, gt=0, le=1)
    linked_sentences: float = Field(1.0, gt=0, le=1)
    early_exit: float = Field(0.0, ge=0, lt=1)

    dev_share: float = Field(0.1, ge=0, lt=1)
    min_dev: int = Field(0, ge=0)
    allow_unseen_types: bool = False
    checkpoint_minutes: float = Field(5.0, ge=0)
    export: Literal["int8", "static", "float", "none"] = "int8"

    @field_validator("folds")
    @classmethod
    def _leaves_data_to_train_on(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("give 0 for none, or 2 or more")
        return folds

    @field_validator("context")
    @classmethod
    def _fits_the_head(cls, context: ContextName, known: ValidationInfo) -> ContextName:
        """Only our own heads read vectors. With another, the context becomes `none`."""
        is_unread = context == "vectors" and known.data.get("head") not in SPAN_HEADS
        return "none" if is_unread else context

    @field_validator("mentions")
    @classmethod
    def _needs_its_head(cls, mentions: str, known: ValidationInfo) -> str:
        if mentions and known.data.get("head") != "open-span":
            raise ValueError("only the head open-span learns from mentions")
        return mentions

    @field_validator("keep")
    @classmethod
    def _scores_spans(cls, keep: bool, known: ValidationInfo) -> bool:
        if keep and known.data.get("head") not in SPAN_HEADS:
            raise ValueError(f"only the heads {' and '.join(SPAN_HEADS)} can be kept")
        return keep

    @property
    def is_partial(self) -> bool:
        """Whether the words around a text's labels are left to the model that is kept."""
        return self.keep and not self.fully_labelled

    @property
    def precision(self) -> Precision | None:
        return None if self.export == "none" else self.export

    def head_settings(self) -> HeadSettings:
        return HeadSettings(**self.model_dump(include=set(HeadSettings.model_fields)))

    def shape(self) -> tuple[object, ...]:
        """What must be the same for members' scores to be averaged."""
        return self.encoder, self.head_settings(), self.window, self.special_tokens

    def by_seed(self) -> list["Recipe"]:
        seeds = range(self.seed, self.seed + self.seeds)
        return [self.model_copy(update={"seed": seed, "seeds": 1}) for seed in seeds]

    def table(self, *, public: bool = False) -> dict[str, Any]:
        """As a recipe file has it. A `public` one lacks the places of local folders."""
        values = self.model_dump(exclude={"variant"})
        places = ("encoder", "start_from", "mentions")
        paths = {key: Path(values[key]) for key in places if public and values[key]}
        return values | {key: path.resolve().name for key, path in paths.items() if path.exists()}


def checked_recipe(values: Mapping[str, Any]) -> Recipe:
    """Raises `ValueError` with a message for the user."""
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise ValueError(_explain(error)) from None


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key, Recipe.model_fields, n=1)
        remedy = f"Did you mean {close[0]}?" if close else "'spanlore recipes NAME' lists them."
        return f"there is no setting {key}. {remedy}"
    if problem["type"] == "missing":
        return f"the setting {key} is missing. Add it."
    return f"{key} cannot be {problem['input']!r}. {problem['msg']}."


@dataclass(frozen=True)
class System:
    """Each stage's recipes, one for each context, and the values that `tune` tries."""

    stages: Mapping[str, list[Recipe]]
    grid: Mapping[str, list[Any]]

    @property
    def recipes(self) -> list[Recipe]:
        return [recipe for stage in self.stages.values() for recipe in stage]

    @property
    def first(self) -> Recipe:
        """The recipe to read for settings that are the same in a whole run."""
        return self.recipes[0]

    @property
    def is_one_member(self) -> bool:
        return sum(recipe.seeds for recipe in self.recipes) == 1

    def without_vectors(self) -> "System":
        """For a run with no knowledge, in which only `none` and `vectors` can be contexts."""
        stages = {
            name: [recipes[0].model_copy(update={"context": "none"})]
            for name, recipes in self.stages.items()
        }
        return System(stages, self.grid)

    def points(self, recipe: Recipe) -> list[Recipe]:
        """The recipe with each combination of the grid's values."""
        if not self.grid:
            raise SpanloreError(
                "The recipe has no grid. Give it one, such as --set grid.learning_rate=1e-5,2e-5."
            )
        if fixed := sorted(self.grid.keys() & {*OF_THE_RUN, *_OF_THE_PLAN}):
            raise SpanloreError(f"The grid cannot vary {fixed[0]}. Tune once for each value.")
        points = (dict(zip(self.grid, each, strict=True)) for each in product(*self.grid.values()))
        try:
            return [checked_recipe(recipe.table() | point) for point in points]
        except ValueError as error:
            raise SpanloreError(f"In the grid, {error}") from None

    def table(self, *, public: bool = False) -> Table:
        """Every setting as a recipe file has it, each said once for all members that share it."""
        stages: dict[str, Table] = {}
        for name, recipes in self.stages.items():
            tables = {each.context: each.table(public=public) for each in recipes}
            contexts = [table.pop("context") for table in tables.values()]
            stages[name] = _hoisted(tables) | {"context": contexts if contexts[1:] else contexts[0]}
        return (stages.get(ONLY) or _hoisted(stages)) | ({"grid": self.grid} if self.grid else {})


def plain_keys(tables: Iterable[Table]) -> Table:
    """Their keys that are not tables themselves. A later table overrides an earlier one."""
    return {k: v for table in tables for k, v in table.items() if not isinstance(v, dict)}


def _hoisted(tables: Mapping[Any, Table]) -> Table:
    """The keys that are equal in all tables, and then the tables with what is left of them."""
    first, *others = tables.values()
    shared = {
        key: value
        for key, value in plain_keys([first]).items()
        if all(other.get(key) == value for other in others)
    }
    rests = ({k: v for k, v in table.items() if k not in shared} for table in tables.values())
    return shared | {name: rest for name, rest in zip(tables, rests, strict=True) if rest}
