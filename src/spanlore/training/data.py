"""Training and dev data, checked before any encoder loads."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.text.alignment import check_entities
from spanlore.text.document import Document, place_of
from spanlore.training.recipe import Recipe

_MAX_HELD_OUT = 2000


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Document]
    dev: Sequence[Document]
    is_dev_held_out: bool
    labels: list[str]
    lowercase: bool

    def fingerprint(self) -> str:
        """A checksum of all that training sees. Moving or renaming a file leaves it the same."""
        checksum = hashlib.sha256(str(len(self.train)).encode())
        for document in (*self.train, *self.dev):
            entities = [(entity.start, entity.end, entity.label) for entity in document.entities]
            seen = document.text, document.word_offsets, document.lang, entities
            checksum.update(json.dumps(seen).encode())
        return checksum.hexdigest()


def prepare(
    train: Iterable[Document], dev: Iterable[Document] | None, recipe: Recipe
) -> TrainingData:
    train = _checked(train, "training")
    is_dev_held_out = dev is None
    if dev is None:
        train, dev = hold_out(train, recipe.dev_share, recipe.seed)
    dev = _checked(dev, "dev")
    labels = sorted({entity.label for document in train for entity in document.entities})
    if not recipe.allow_unseen_types and (unseen := unseen_types(labels, dev)):
        raise SpanloreError(
            f"{unseen[0]} Correct it, add examples, or go on with --set allow_unseen_types=true."
        )
    lowercase = is_lower_case(train) if recipe.lowercase == "auto" else recipe.lowercase
    return TrainingData(train, dev, is_dev_held_out, labels, lowercase)


def unseen_types(labels: Iterable[str], dev: Iterable[Document]) -> list[str]:
    """A message for each type in `dev` that is not among the labels, at its first place."""
    known, messages = set(labels), []
    for document in dev:
        for entity in document.entities:
            if entity.label not in known:
                known.add(entity.label)
                messages.append(
                    f"{place_of(document, entity)}: the type {entity.label} is not in the "
                    "training data."
                )
    return messages


def is_lower_case(documents: Sequence[Document]) -> bool:
    """Whether at most one text in a hundred has a capital, too few to learn from."""
    return 100 * sum(each.text != each.text.lower() for each in documents) <= len(documents)


def hold_out(
    documents: Sequence[Document], share: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """Split off a random dev set. Copies of a text stay together, and training keeps every type."""
    texts: dict[str, Counter[str]] = {}
    for document in documents:
        texts.setdefault(document.text, Counter()).update(each.label for each in document.entities)
    remaining = Counter(entity.label for document in documents for entity in document.entities)
    wanted = min(max(round(share * len(texts)), 1), _MAX_HELD_OUT)
    held: set[str] = set()
    has_entity = False
    for text in random.Random(seed).sample(list(texts), len(texts)):
        labels = texts[text]
        is_needed = len(held) < wanted or (labels and not has_entity)
        if is_needed and all(remaining[label] > count for label, count in labels.items()):
            remaining.subtract(labels)
            held.add(text)
            has_entity = has_entity or bool(labels)
    if not has_entity:
        raise SpanloreError(
            "There are too few sentences to hold some out for dev. Add more, or give --dev."
        )
    return (
        [document for document in documents if document.text not in held],
        [document for document in documents if document.text in held],
    )


def file_names(documents: Iterable[Document]) -> list[str]:
    """The files that the documents came from, without their folders."""
    sources = {document.origin.source for document in documents if document.origin}
    return sorted(Path(source).name for source in sources)


def _checked(documents: Iterable[Document], role: str) -> list[Document]:
    checked = list(documents)
    for document in checked:
        if not isinstance(document, Document):
            raise TypeError(f"The {role} data must be Documents, such as spanlore.read gives.")
        check_entities(document)
    if not any(document.entities for document in checked):
        names = ", ".join(file_names(checked)) or "it"
        raise SpanloreError(f"The {role} data has no entities. Check that {names} is labelled.")
    return checked
