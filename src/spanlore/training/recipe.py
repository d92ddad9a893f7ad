"""Recipes: TOML files that say what a model is and how it is trained."""

import difflib
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from spanlore.errors import SpanloreError, first_line
from spanlore.heads.base import HeadSettings

DEFAULT_RECIPE = "fast"
_BUILT_IN = Path(__file__).parent / "recipes"


class Recipe(HeadSettings):
    """Every setting, with its default. docs/recipes.md explains them."""

    description: str = ""
    credits: str = ""
    variant: str | None = None

    encoder: str
    lowercase: bool | Literal["auto"] = "auto"
    special_tokens: bool = True
    window: int = Field(128, ge=8)
    dropout: float = Field(0.1, ge=0, lt=1)
    freeze_embeddings: bool = False

    seed: int = Field(1, ge=0, lt=2**31)
    epochs: int = Field(5, ge=1)
    min_steps: int = Field(0, ge=0)
    patience: int = Field(3, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    head_learning_rate: float | None = Field(None, gt=0)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(0.0, ge=0, lt=1)
    weight_decay: float = Field(0.0, ge=0)
    clip_norm: float = Field(0.0, ge=0)
    mixed_precision: Literal["auto", "no", "bf16", "fp16"] = "auto"

    entity_free: float = Field(0.0, ge=0, le=1)
    resplit: float = Field(0.0, ge=0, le=1)
    punctuate: float = Field(0.0, ge=0, le=1)

    dev_share: float = Field(0.1, gt=0, lt=1)
    allow_unseen_types: bool = False
    checkpoint_minutes: float = Field(5.0, ge=0)
    export: Literal["int8", "float", "none"] = "int8"

    def head_settings(self) -> HeadSettings:
        return HeadSettings(**self.model_dump(include=set(HeadSettings.model_fields)))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def recipe_path(recipe: str | os.PathLike[str]) -> Path:
    path = _BUILT_IN / f"{recipe}.toml" if recipe in recipe_names() else Path(recipe)
    if not path.is_file():
        raise SpanloreError(
            f"There is no recipe {recipe}. Name a TOML file or one of {', '.join(recipe_names())}."
        )
    return path


def load_recipe(
    recipe: str | os.PathLike[str], settings: Mapping[str, Any] | None = None
) -> Recipe:
    """Read a recipe. Its chosen variant overrides it, and `settings` override both."""
    try:
        values = tomllib.loads(recipe_path(recipe).read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise SpanloreError(f"{recipe} is not TOML in UTF-8: {first_line(error)}.") from None
    settings = dict(settings or {})
    variants = values.pop("variants", {})
    variant = (values | settings).get("variant")
    if variant is not None:
        names = list(variants) if isinstance(variants, dict) else []
        if variant not in names or not isinstance(variants[variant], dict):
            raise SpanloreError(
                f"Recipe {recipe} has no variant {variant!r}. It has {', '.join(names) or 'none'}."
            )
        values |= variants[variant]
    try:
        return Recipe.model_validate(values | settings)
    except ValidationError as error:
        raise SpanloreError(f"Recipe {recipe}: {_explain(error)}") from None


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` strings as settings. Each value is converted when the recipe is checked."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SpanloreError(f"--set {assignment} has no value. Write --set KEY=VALUE.")
        settings[key.strip()] = value.strip()
    return settings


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
