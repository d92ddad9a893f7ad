"""A misspelt copy of labelled documents."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spanlore.text.document import Document, Entity, offsets_of
from spanlore.text.typos import misspell

Edit = tuple[int, int, str]


def with_typos(documents: Iterable[Document], share: float, seed: int) -> Iterator[Document]:
    """Give this share of the entities one typo each, and mark their documents as noisy."""
    chance = random.Random(seed)
    for document in documents:
        chosen = [entity for entity in document.entities if chance.random() < share]
        edits = [edit for entity in chosen if (edit := _typo(document, entity, chance))]
        yield _edited(document, edits) if edits else document


def _typo(document: Document, entity: Entity, chance: random.Random) -> Edit | None:
    """In one of the entity's words; a longer one is likelier."""
    edits = []
    for start, end in offsets_of(document):
        start, end = max(start, entity.start), min(end, entity.end)
        word = document.text[start:end]
        if word and (wrong := misspell(word, chance, document.lang)) != word:
            edits.append((start, end, wrong))
    return chance.choices(edits, [end - start for start, end, _ in edits])[0] if edits else None


def _edited(document: Document, edits: list[Edit]) -> Document:
    text = document.text
    for start, end, word in sorted(edits, reverse=True):
        text = text[:start] + word + text[end:]

    def moved(*offsets: int) -> tuple[int, int]:
        start, end = (
            at + sum(len(word) - (last - first) for first, last, word in edits if last <= at)
            for at in offsets
        )
        return start, end

    edges = ((moved(each.start, each.end), each.label) for each in document.entities)
    words = document.word_offsets
    return replace(
        document,
        text=text,
        entities=tuple(Entity(start, end, text[start:end], label) for (start, end), label in edges),
        word_offsets=None if words is None else tuple(moved(*word) for word in words),
        meta={**document.meta, "noisy": True},
    )
