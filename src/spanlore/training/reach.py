"""Gold entities that a recipe can never predict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spanlore.features.sentence import sentences_of
from spanlore.text.document import Document, Entity, offsets_of, place_of
from spanlore.training.recipe import Recipe


@dataclass(frozen=True)
class Unreachable:
    """The entities that are out of reach for one reason, and the first of them."""

    reason: str
    count: int
    example: str
    place: str

    def __str__(self) -> str:
        return f"{self.place}: {self.example!r} {self.reason} Entities like it: {self.count}."


def out_of_reach(documents: Iterable[Document], recipe: Recipe) -> list[Unreachable]:
    found = defaultdict(list)
    for document in documents:
        for reason, entity in _reasons(document, recipe):
            found[reason].append((document, entity))
    return [
        Unreachable(reason, len(cases), cases[0][1].text[:80], place_of(*cases[0]))
        for reason, cases in found.items()
    ]


def _reasons(document: Document, recipe: Recipe) -> Iterator[tuple[str, Entity]]:
    words = offsets_of(document)
    firsts = {start: at for at, (start, _) in enumerate(words)}
    lasts = {end: at for at, (_, end) in enumerate(words)}
    breaks = {sentence.start for sentence in sentences_of(document, words)}
    for entity in document.entities:
        first, last = firsts.get(entity.start), lasts.get(entity.end)
        if first is None or last is None:
            yield "does not start and end on the edges of words. Check its offsets.", entity
        elif recipe.head == "word-span" and last - first >= recipe.max_width:
            yield f"has over {recipe.max_width} words. Raise max_width to reach it.", entity
        elif last - first >= recipe.window - 2 * recipe.special_tokens:
            yield f"is longer than a window of {recipe.window}. Raise window to reach it.", entity
        elif not breaks.isdisjoint(range(first + 1, last + 1)):
            yield (
                "runs over the end of a sentence. Give the text as words to keep it whole.",
                entity,
            )
