"""An epoch's batches. They follow from the seed and the epoch alone, so a run can be resumed."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spanlore.features.inputs import Sentence, cut_sentences
from spanlore.features.windows import Window
from spanlore.text.document import Document, Span, words_and_spans
from spanlore.training.augmentation import (
    entity_free_stretch,
    fragment,
    misspelt,
    punctuate,
    recased,
    resplit,
    with_invented_names,
)
from spanlore.training.distant.records import Annotated
from spanlore.training.recipe import Recipe

_BATCHES_SORTED_TOGETHER = 50


class Example(NamedTuple):
    """A window with its gold spans. `real_name` and `seed` are for its simulated look-up.

    One from the file of mentions is `annotated` instead.
    """

    window: Window
    spans: Sequence[Span]
    real_name: str
    seed: float
    annotated: Annotated | None = None


def training_sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    """The sentences as tagging finds them, except that none ends inside an entity."""
    for document in documents:
        yield from cut_sentences(document, *words_and_spans(document)).values()


def epoch_batches(
    sentences: Sequence[Sentence],
    windows: Callable[[Sentence], Iterable[Window]],
    recipe: Recipe,
    epoch: int,
) -> list[list[Example]]:
    """Batches of windows of like length, in random order."""
    chance = random.Random(f"{recipe.seed} {epoch}")
    examples = []
    for sentence in _augmented(sentences, recipe, chance):
        for window in windows(sentence):
            gold = window.within(sentence.spans)
            examples.append(Example(window, gold, sentence.real_name, chance.random()))
    chance.shuffle(examples)
    size, batches = recipe.batch_size, []
    for pool in _chunks(examples, size * _BATCHES_SORTED_TOGETHER):
        batches += _chunks(sorted(pool, key=lambda example: len(example.window.ids)), size)
    chance.shuffle(batches)
    return batches


def _augmented(
    sentences: Sequence[Sentence], recipe: Recipe, chance: random.Random
) -> Iterator[Sentence]:
    if recipe.context == "vectors":  # An invented name's type can be learnt only from an entry.
        yield from with_invented_names(sentences, round(recipe.invented * len(sentences)), chance)
    for original in sentences:
        wants_stretch = original.spans and chance.random() < recipe.entity_free
        stretch = entity_free_stretch(original, chance) if wants_stretch else None
        wants_fragment = original.words and chance.random() < recipe.fragments
        part = fragment(original, chance) if wants_fragment else None
        for sentence in filter(None, (original, stretch, part)):
            if chance.random() < recipe.resplit:
                sentence = resplit(sentence)
            if chance.random() < recipe.typos:
                sentence = misspelt(sentence, chance)
            if recipe.uncased and chance.random() < recipe.uncased:
                sentence = sentence._replace(words=recased(sentence.words, chance))
            yield punctuate(sentence, chance) if chance.random() < recipe.punctuate else sentence


def _chunks(examples: list[Example], size: int) -> list[list[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]
