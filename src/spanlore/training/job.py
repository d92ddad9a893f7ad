"""What a run needs: data, recipes and the model to start from, checked before any encoder loads."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spanlore.corpus.datasets import Documents, as_documents
from spanlore.errors import SpanloreError
from spanlore.features.inputs import NOT_PASTED
from spanlore.heads.head import SPAN_HEADS
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.runtime.loading import KnowledgeChoice, find_model, open_knowledge
from spanlore.runtime.manifest import Member
from spanlore.runtime.taggers import Knowledge
from spanlore.training.data import TrainingData, out_of_reach, prepare
from spanlore.training.distant.records import read_mentions
from spanlore.training.recipe import System
from spanlore.training.recipe_files import load_system

_CACHED_NAMES = 200_000  # Typos bring new names in every epoch.
_EARLY_EXIT = 0.25  # The share of batches that keep a model's early exit as it was.
_LISTED_LABELS = 5
# A run that began before these settings existed is resumed without them.
_AS_BEFORE = {"min_dev": 0, "fill_epochs": False, "swaps": 0}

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
    *,
    labels: Iterable[str] = (),
) -> Job:
    """The model gets the `labels` even if no document has them."""
    overrides = dict(settings or {}) | ({"encoder": os.fspath(encoder)} if encoder else {})
    overrides |= {"start_from": os.fspath(start_from)} if start_from else {}
    recipe = recipe or _default_recipe(overrides)
    system = load_system(recipe, overrides)
    if system.first.keep and not system.first.start_from:
        raise SpanloreError("There is no model to keep. Name one with --from, such as starter.")
    parent = find_parent(system.first.start_from) if system.first.start_from else None
    kept = parent.manifest if parent and system.first.keep else None
    system = system_from(parent, recipe, overrides, keeps=bool(kept)) if parent else system
    contexts = {each.context for each in system.recipes}
    kbs = open_knowledge(kb, f"The recipe {recipe}", is_needed=not contexts <= {*NOT_PASTED})
    if kbs and contexts == {"none"}:
        logger.warning(
            "The recipe %s reads no context, so the knowledge base makes no difference.", recipe
        )
        kbs = []
    elif not kbs and "vectors" in contexts and not kept:
        logger.info("There is no --kb, so this model will not learn to use a knowledge base.")
        system = system.without_vectors()
    held = None if dev is None else as_documents(dev, labelled=True)
    labels = [*labels, *(kept.labels if kept else ())]
    # The members of an ensemble are compared on dev, however small it is.
    first = system.first if system.is_one_member else system.first.model_copy(update={"min_dev": 0})
    data = replace(prepare(as_documents(documents, labelled=True), held, first, labels), kept=kept)
    if not data.has_dev and not system.is_one_member:
        raise SpanloreError("Several members need a dev set to be compared on. Give --dev.")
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


def _default_recipe(settings: Mapping[str, Any]) -> str:
    if settings.get("mentions"):
        return "open"
    if not settings.get("start_from"):
        return "fast"
    return "keep" if load_system("adapt", settings).first.keep else "adapt"


def run_settings(
    settings: Mapping[str, Any] | None, *, keep: bool, minutes: float | None, resumed: Path | None
) -> dict[str, Any]:
    """The settings with those that have options of their own. `resumed` is the run's folder."""
    if minutes is not None and not minutes > 0:
        raise SpanloreError(f"{minutes} minutes are no time to train in. Give more than 0.")
    options = {key: value for key, value in {"keep": keep, "minutes": minutes}.items() if value}
    is_old = resumed is not None and _predates_settings(resumed)
    return (_AS_BEFORE if is_old else {}) | dict(settings or {}) | options


def _predates_settings(output: Path) -> bool:
    for path in (output / CHECKPOINT / "plan.json", output / MANIFEST):
        try:
            return "min_dev" not in json.loads(path.read_bytes())["recipe"]
        except (OSError, ValueError, KeyError, TypeError):
            continue  # The run itself says what is wrong with its folder.
    return False


def warn_of_losses(job: Job) -> None:
    """Say what the model to start from can do, and the new one will not."""
    recipe, data = job.system.first, job.data
    if not recipe.start_from:
        return
    old = find_parent(recipe.start_from).manifest.member
    if data.kept:
        if old.reads_vectors and not data.knowledge and set(data.labels) - set(old.labels):
            logger.warning("Without --kb, the new labels do not learn to go with a knowledge base.")
        return
    losses = []
    if dropped := [label for label in old.labels if label not in data.labels]:
        names = ", ".join(dropped[:_LISTED_LABELS]) + (", …" if dropped[_LISTED_LABELS:] else "")
        losses.append(f"{len(dropped)} of the {len(old.labels)} types ({names})")
    if old.reads_types and not data.mentions:
        losses.append("types by name")
    if old.reads_vectors and not data.knowledge:
        losses.append("links")
    if old.has_exit and not recipe.early_exit:
        losses.append("--fast")
    if losses:
        remedy = " To keep all that it knows, add --keep." if recipe.head in SPAN_HEADS else ""
        logger.warning("Of %s, this run drops: %s.%s", recipe.start_from, "; ".join(losses), remedy)


def find_parent(name: str) -> ModelFolder:
    folder = find_model(name)
    if len(folder.manifest.members) > 1 or folder.manifest.member.takes_spans:
        raise SpanloreError(f"{name} has several members. Give --from a single tagger.")
    return folder


def system_from(
    parent: ModelFolder, recipe: str | os.PathLike[str], settings: Mapping[str, Any], *, keeps: bool
) -> System:
    """What shapes the weights is the parent's. Its other settings fill the recipe's gaps."""
    manifest, member = parent.manifest, parent.manifest.member
    fixed = {"encoder": member.encoder, **member.head.model_dump(include={"head", "hidden_size"})}
    if member.head.head == "open-span" and settings.get("head") == "word-span":
        settings = {**settings, "head": "open-span"}  # It is the same head with more outputs.
    elif member.head.head == "word-span" and settings.get("mentions") and not keeps:
        fixed["head"] = "open-span"  # The mentions train those further outputs.
    as_kept = _as_kept(member) if keeps else {}
    for key, value in (fixed | as_kept).items():
        if str(settings.get(key, value)).lower() != str(value).lower() or f"grid.{key}" in settings:
            option = "--from" if key in fixed else "--keep"
            raise SpanloreError(f"With {option}, the {key} is that of the model. Leave it out.")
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
    if keeps:
        fixed["early_exit"] = _EARLY_EXIT if member.has_exit else 0.0
    return load_system(recipe, {**fixed, **as_kept, **settings}, defaults)


def _as_kept(member: Member) -> dict[str, Any]:
    """The old model must read the same windows and score the same spans as the new one."""
    same = member.model_dump(include={"window", "special_tokens", "lowercase"})
    return same | {"max_width": member.head.max_width, "context": member.context.context}


def checksums(parent: ModelFolder) -> str:
    return " ".join(file.sha256 for file in parent.manifest.member.files())
