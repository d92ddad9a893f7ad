"""What a run needs: data, recipes and the model to start from, checked before any encoder loads."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spanlore.corpus.datasets import Documents, as_documents
from spanlore.errors import SpanloreError
from spanlore.features.inputs import NOT_PASTED
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import KnowledgeChoice, find_model, open_knowledge
from spanlore.runtime.taggers import Knowledge
from spanlore.training.data import TrainingData, out_of_reach, prepare
from spanlore.training.distant.records import read_mentions
from spanlore.training.recipe import System
from spanlore.training.recipe_files import load_system

STARTER = "starter"
_CACHED_NAMES = 200_000  # Typos bring new names in every epoch.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    data: TrainingData
    system: System


def prepare_job(
    documents: Documents,
    dev: Documents | None,
    recipe: str | os.PathLike[str] | None,
    encoder: str | os.PathLike[str] | None,
    settings: Mapping[str, Any] | None,
    kb: KnowledgeChoice,
    start_from: str | os.PathLike[str] | None = None,
) -> Job:
    overrides = dict(settings or {}) | ({"encoder": os.fspath(encoder)} if encoder else {})
    overrides |= {"start_from": os.fspath(start_from)} if start_from else {}
    recipe = recipe or ("adapt" if overrides.get("start_from") else "fast")
    system = load_system(recipe, overrides)
    parent = find_parent(system.first.start_from) if system.first.start_from else None
    system = system_from(parent, recipe, overrides) if parent else system
    contexts = {each.context for each in system.recipes}
    kbs = open_knowledge(kb, f"The recipe {recipe}", is_needed=not contexts <= {*NOT_PASTED})
    if kbs and contexts == {"none"}:
        logger.warning(
            "The recipe %s reads no context, so the knowledge base makes no difference.", recipe
        )
        kbs = []
    elif not kbs and "vectors" in contexts:
        logger.info("There is no --kb, so this model will not learn to use a knowledge base.")
        system = system.without_vectors()
    held = None if dev is None else as_documents(dev, labelled=True)
    data = prepare(as_documents(documents, labelled=True), held, system.first)
    for limit in out_of_reach([*data.train, *data.dev], system.first):
        logger.warning("%s", limit)
    if kbs and "infobox" in contexts and data.is_multilingual and not len(kbs[0].translations):
        logger.warning(
            "%s has no translated infobox labels, so each stays in its own language. "
            "'spanlore kb translate' puts them into English.",
            kbs[0].path,
        )
    if system.first.mentions:
        data = replace(data, mentions=read_mentions(Path(system.first.mentions)).without(data.dev))
    cached = Knowledge(kbs, _CACHED_NAMES) if kbs else None
    return Job(replace(data, knowledge=cached, parent=checksums(parent) if parent else ""), system)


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
    if member.head.head == "open-span" and settings.get("head") == "word-span":
        settings = {**settings, "head": "open-span"}  # It is the same head with more outputs.
    for key, value in fixed.items():
        if str(settings.get(key, value)) != str(value) or f"grid.{key}" in settings:
            raise SpanloreError(f"With --from, the {key} is that of the model. Leave it out.")
    if manifest.needs_knowledge:
        fixed |= member.context.model_dump(exclude={"multilingual", "lang"})
    defaults = {
        **member.head.model_dump(),
        **member.model_dump(include={"window", "special_tokens"}),
        "lowercase": member.lowercase or "auto",
        # The model reads case, and must not forget how to do without it.
        "uncased": manifest.recipe.get("uncased", 0.0),
        "credits": manifest.recipe.get("credits", ""),
    }
    return load_system(recipe, {**fixed, **settings}, defaults)


def checksums(parent: ModelFolder) -> str:
    return " ".join(file.sha256 for file in parent.manifest.member.files())
