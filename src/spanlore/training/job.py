"""What a run needs, all checked before any encoder loads."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from spanlore.corpus.datasets import Documents, as_documents
from spanlore.features.contexts.query import NOT_PASTED
from spanlore.features.contexts.retriever import Retriever
from spanlore.runtime.loading import open_knowledge
from spanlore.training.data import TrainingData, prepare
from spanlore.training.parent import checksums, find_parent, system_from
from spanlore.training.reach import out_of_reach
from spanlore.training.recipe_files import load_system
from spanlore.training.system import System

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
    kb: str | os.PathLike[str] | None,
    start_from: str | os.PathLike[str] | None = None,
) -> Job:
    overrides = dict(settings or {}) | ({"encoder": os.fspath(encoder)} if encoder else {})
    overrides |= {"start_from": os.fspath(start_from)} if start_from else {}
    recipe = recipe or ("adapt" if overrides.get("start_from") else "fast")
    system = load_system(recipe, overrides)
    parent = find_parent(system.first.start_from) if system.first.start_from else None
    system = system_from(parent, recipe, overrides) if parent else system
    contexts = {each.context for each in system.recipes}
    base = open_knowledge(kb, f"The recipe {recipe}", is_needed=not contexts <= {*NOT_PASTED})
    if base and contexts == {"none"}:
        logger.warning("The recipe %s reads no context, so the base makes no difference.", recipe)
        base = None
    elif not base and "vectors" in contexts:
        logger.info("There is no --kb, so this model will not learn to use a knowledge base.")
        system = system.without_vectors()
    held = None if dev is None else as_documents(dev, labelled=True)
    data = prepare(as_documents(documents, labelled=True), held, system.first)
    for limit in out_of_reach([*data.train, *data.dev], system.first):
        logger.warning("%s", limit)
    if base and "infobox" in contexts and data.is_multilingual and not len(base.translations):
        logger.warning(
            "%s has no translated infobox labels, so each stays in its own language. "
            "'spanlore kb translate' puts them into English.",
            kb,
        )
    retriever = Retriever(base) if base else None
    return Job(
        replace(data, retriever=retriever, parent=checksums(parent) if parent else ""), system
    )
