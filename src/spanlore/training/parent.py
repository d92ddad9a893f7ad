"""The model that `train --from` goes on from."""

from pathlib import Path
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import find_model

STARTER = "starter"
_FIXED = ("encoder", "head", "hidden_size")


def find_parent(name: str) -> ModelFolder:
    folder = find_model(None if name == STARTER and not Path(name).exists() else name)
    if len(folder.manifest.members) > 1 or folder.manifest.member.takes_spans:
        raise SpanloreError(
            f"{name} is an ensemble or has two stages. Give --from a single tagger."
        )
    return folder


def inherited_settings(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """`settings` over those that shape the model, so that its weights fit."""
    if fixed := [key for key in _FIXED if key in settings]:
        raise SpanloreError(f"With --from, the {fixed[0]} is that of {name}. Leave it out.")
    manifest = find_parent(name).manifest
    member = manifest.member
    own = {
        **member.head.model_dump(),
        **member.model_dump(include={"encoder", "window", "special_tokens"}),
        "lowercase": member.lowercase or "auto",
        "credits": manifest.recipe.get("credits", ""),
        "start_from": name,
    }
    if manifest.needs_knowledge:
        own |= member.context.model_dump(exclude={"multilingual", "lang"})
    return own | settings
