"""An epoch's batches. They follow from the seed and the epoch alone, so a run can be resumed."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from spanlore.features.inputs import Sentence, cut_sentences
from spanlore.features.windows import Window
from spanlore.text.document import Document, Span, words_and_spans
from spanlore.text.words import split_words
from spanlore.training.augmentation import (
    entity_free_stretch,
    fragment,
    misspelt,
    punctuate,
    recased,
    rejoin,
    resplit,
    swapped,
    with_invented_names,
)
from spanlore.training.distant.records import Annotated
from spanlore.training.partial_labels import UNKNOWN
from spanlore.training.recipe import Recipe

_BATCHES_SORTED_TOGETHER = 50

Names = Mapping[str, Sequence[Sequence[str]]]  # For each label, names as words.


class Example(NamedTuple):
    """A window with its gold spans. `real_name` and `seed` are for its simulated look-up.

    One from the file of mentions is `annotated` instead. If it `is_partial`, the spans that touch
    no gold one are left to the model that is kept.
    """

    window: Window
    spans: Sequence[Span]
    real_name: str
    seed: float
    annotated: Annotated | None = None
    is_partial: bool = False


def training_sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    """The sentences as tagging finds them, except that none ends inside an entity."""
    for document in documents:
        yield from cut_sentences(document, *words_and_spans(document)).values()


def names_by_label(
    sentences: Iterable[Sentence], further: Mapping[str, Iterable[str]], max_width: int
) -> Names:
    """Each name once, from the sentences' entities and from the `further` ones."""
    names = {
        label: {tuple(name[start:end] for start, end in split_words(name)) for name in own}
        for label, own in further.items()
    }
    for sentence in sentences:
        for first, last, label, *_ in sentence.spans:
            names.setdefault(label, set()).add(tuple(sentence.words[first : last + 1]))
    return {
        label: sorted(name for name in own if 0 < len(name) <= max_width)
        for label, own in names.items()
        if label != UNKNOWN
    }


def epoch_batches(
    sentences: Sequence[Sentence],
    windows: Callable[[Sentence], Iterable[Window]],
    recipe: Recipe,
    epoch: int,
    names: Names | None = None,
    replayed: Sequence[Sentence] = (),
) -> list[list[Example]]:
    """Batches of windows of like length, in random order.

    `names` are swapped into the sentences. The `replayed` ones are labelled only in part.
    """
    chance = random.Random(f"{recipe.seed} {epoch}")
    examples = []
    partial = ((sentence, True) for sentence in replayed)
    for sentence, is_partial in chain(augmented(sentences, recipe, names or {}, chance), partial):
        for window in windows(sentence):
            gold = window.within(sentence.spans)
            seed = chance.random()
            examples.append(Example(window, gold, sentence.real_name, seed, None, is_partial))
    chance.shuffle(examples)
    size, batches = recipe.batch_size, []
    for pool in _chunks(examples, size * _BATCHES_SORTED_TOGETHER):
        batches += _chunks(sorted(pool, key=lambda example: len(example.window.ids)), size)
    chance.shuffle(batches)
    return batches


def augmented(
    sentences: Sequence[Sentence], recipe: Recipe, names: Names, chance: random.Random
) -> Iterator[tuple[Sentence, bool]]:
    """Each sentence, and whether it is labelled only in part. One with no label at all is not."""
    if recipe.context == "vectors":  # An invented name's type can be learnt only from an entry.
        count = round(recipe.invented * len(sentences))
        yield from ((s, recipe.is_partial) for s in with_invented_names(sentences, count, chance))
    for original in sentences:
        if recipe.swaps and chance.random() < recipe.swaps:
            original = swapped(original, names, chance)
        wants_stretch = original.spans and chance.random() < recipe.entity_free
        stretch = entity_free_stretch(original, chance) if wants_stretch else None
        wants_fragment = original.words and chance.random() < recipe.fragments
        part = fragment(original, chance) if wants_fragment else None
        for sentence in filter(None, (original, stretch, part)):
            if chance.random() < recipe.resplit:
                sentence = resplit(sentence)
            if chance.random() < recipe.typos:
                sentence = misspelt(sentence, chance)
            if recipe.rejoin and chance.random() < recipe.rejoin:
                sentence = rejoin(sentence, chance)
            if recipe.uncased and chance.random() < recipe.uncased:
                sentence = sentence._replace(words=recased(sentence.words, chance))
            if chance.random() < recipe.punctuate:
                sentence = punctuate(sentence, chance)
            yield sentence, recipe.is_partial and bool(original.spans)


def _chunks(examples: list[Example], size: int) -> list[list[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]
