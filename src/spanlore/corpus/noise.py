"""A misspelt copy of labelled documents."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import regex

from spanlore.text.document import Document, Entity, offsets_of
from spanlore.text.typos import misspell, misspell_twice, spell_by_ear
from spanlore.text.words import Offsets

Typo = Literal["keyboard", "two-edits", "phonetic", "spaces"]
Edit = tuple[int, int, str]

_SPELLERS = {"keyboard": misspell, "two-edits": misspell_twice, "phonetic": spell_by_ear}
_BETWEEN_LETTERS = regex.compile(r"(?<=(?:\p{L}\p{M}*){2})(?=(?:\p{L}\p{M}*){2})")


def with_typos(
    documents: Iterable[Document], share: float, seed: int, typo: Typo = "keyboard"
) -> Iterator[Document]:
    """Give this share of the entities one typo each, and mark their documents as noisy."""
    chance = random.Random(seed)
    for document in documents:
        chosen = [entity for entity in document.entities if chance.random() < share]
        edits = [edit for entity in chosen if (edit := _typo(document, entity, typo, chance))]
        yield _edited(document, edits) if edits else document


def _typo(document: Document, entity: Entity, typo: Typo, chance: random.Random) -> Edit | None:
    """In one of the entity's words; a longer one is likelier."""
    clipped = ((max(a, entity.start), min(b, entity.end)) for a, b in offsets_of(document))
    words = [(start, end) for start, end in clipped if start < end]
    if typo == "spaces":
        return _respaced(document.text, words, chance)
    edits = []
    for start, end in words:
        word = document.text[start:end]
        if (wrong := _SPELLERS[typo](word, chance, document.lang)) != word:
            edits.append((start, end, wrong))
    return chance.choices(edits, [end - start for start, end, _ in edits])[0] if edits else None


def _respaced(text: str, words: list[Offsets], chance: random.Random) -> Edit | None:
    """A space dropped between two words or added inside one, each as likely if both can be."""
    dropped = [(end, start, "") for (_, end), (start, _) in pairwise(words) if end < start]
    added = [
        (start + place.start(), start + place.start(), " ")
        for start, end in words
        for place in _BETWEEN_LETTERS.finditer(text[start:end])
    ]
    kinds = [kind for kind in (dropped, added) if kind]
    return chance.choice(chance.choice(kinds)) if kinds else None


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
    words = None if document.word_offsets is None else [moved(*w) for w in document.word_offsets]
    for first, last, new in edits:
        if words and not new.strip():
            words = _recut(words, moved(first, last)[1], is_split=bool(new))
    return replace(
        document,
        text=text,
        entities=tuple(Entity(start, end, text[start:end], label) for (start, end), label in edges),
        word_offsets=None if words is None else tuple(words),
        meta={**document.meta, "noisy": True},
    )


def _recut(words: list[Offsets], at: int, *, is_split: bool) -> list[Offsets]:
    """The words once a space has been added or dropped just before the offset `at`."""
    inner = next(n for n, (_, end) in enumerate(words) if end >= at)
    if is_split:
        return [
            *words[:inner],
            (words[inner][0], at - 1),
            (at, words[inner][1]),
            *words[inner + 1 :],
        ]
    return [*words[:inner], (words[inner][0], words[inner + 1][1]), *words[inner + 2 :]]
