"""The model that `train --from` goes on from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import find_model
from spanlore.training.recipe_files import load_system
from spanlore.training.system import System

STARTER = "starter"


def find_parent(name: str) -> ModelFolder:
    folder = find_model(None if name == STARTER and not Path(name).exists() else name)
    if len(folder.manifest.members) > 1 or folder.manifest.member.takes_spans:
        raise SpanloreError(f"{name} has several members. Give --from a single tagger.")
    return folder


def system_from(
    parent: ModelFolder, recipe: str | os.PathLike[str], settings: Mapping[str, Any]
) -> System:
    """What shapes the weights is the parent's. Its other settings fill the recipe's gaps."""
    manifest, member = parent.manifest, parent.manifest.member
    fixed = {"encoder": member.encoder, **member.head.model_dump(include={"head", "hidden_size"})}
    for key, value in fixed.items():
        if str(settings.get(key, value)) != str(value) or f"grid.{key}" in settings:
            raise SpanloreError(f"With --from, the {key} is that of the model. Leave it out.")
    if manifest.needs_knowledge:
        fixed |= member.context.model_dump(exclude={"multilingual", "lang"})
    defaults = {
        **member.head.model_dump(),
        **member.model_dump(include={"window", "special_tokens"}),
        "lowercase": member.lowercase or "auto",
        "credits": manifest.recipe.get("credits", ""),
    }
    return load_system(recipe, {**fixed, **settings}, defaults)


def checksums(parent: ModelFolder) -> str:
    return " ".join(file.sha256 for file in parent.manifest.member.files())
