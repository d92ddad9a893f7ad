"""Batches from the file of mentions, in the cases and spellings in which users write."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, cycle, islice

from spanlore.features.inputs import Sentence
from spanlore.features.windows import Window
from spanlore.text.document import Span
from spanlore.training.augmentation import joined_han, misspelt, recased
from spanlore.training.batches import Example
from spanlore.training.distant.queries import SOURCE as QUERIES
from spanlore.training.distant.records import Annotated
from spanlore.training.recipe import Recipe

_PIECES_AN_EXAMPLE = 40  # A batch holds so many pieces for each of `batch_size`.
_SORTED_TOGETHER = 10_000
_UNPUNCTUATED, _UNCASED_QUERIES = 0.2, 0.8
_TYPOS = 0.4  # As a share of the recipe's, since a misspelt rare name teaches no type.


def mention_batches(
    sentences: Sequence[Annotated],
    windows: Callable[[Sentence], Iterable[Window]],
    recipe: Recipe,
    epoch: int,
) -> list[list[Example]]:
    """Each epoch goes on through the file where the last one stopped."""
    order = random.Random(recipe.seed).sample(sentences, len(sentences))
    chance, count = random.Random(f"{recipe.seed} {epoch} mentions"), recipe.mention_sentences
    examples = []
    for sentence in islice(cycle(order), (epoch - 1) * count, epoch * count):
        sentence = _augmented(sentence, recipe, chance)
        window, *more = windows(Sentence(sentence.words, (), sentence.lang))
        if not more:
            examples.append(Example(window, (), "", chance.random(), sentence))
    batches: list[list[Example]] = []
    for start in range(0, len(examples), _SORTED_TOGETHER):
        pool = sorted(examples[start : start + _SORTED_TOGETHER], key=lambda e: len(e.window.ids))
        batches += _filled(pool, _PIECES_AN_EXAMPLE * recipe.batch_size)
    return batches


def _filled(shortest_first: Sequence[Example], pieces: int) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in shortest_first:
        if batch and (len(batch) + 1) * len(example.window.ids) > pieces:
            yield batch
            batch = []
        batch.append(example)
    yield batch


def _augmented(sentence: Annotated, recipe: Recipe, chance: random.Random) -> Annotated:
    if chance.random() < _UNPUNCTUATED:
        sentence = _unpunctuated(sentence)
    if recipe.rejoin and chance.random() < recipe.rejoin:
        sentence = _rejoined(sentence, chance)
    words = sentence.words
    if chance.random() < _TYPOS * recipe.typos:
        spans = [Span(each.first, each.last, "") for each in sentence.mentions]
        words = misspelt(Sentence(words, spans, sentence.lang), chance).words
    is_query = sentence.source == QUERIES and words[-1] != "."
    if chance.random() < (_UNCASED_QUERIES if is_query else recipe.uncased):
        words = recased(words, chance)
    elif is_query and chance.random() < 0.6:
        words = [words[0][:1].upper() + words[0][1:], *words[1:]]
    return sentence._replace(words=words)


def _spans(sentence: Annotated) -> list[Sequence[int]]:
    """All that is marked in the sentence, by its first and last word."""
    mentions = [(each.first, each.last) for each in sentence.mentions]
    return [*mentions, *sentence.nouns, *((at, at) for at in sentence.unknown)]


def _rejoined(sentence: Annotated, chance: random.Random) -> Annotated:
    return _moved(sentence, *joined_han(sentence.words, _spans(sentence), chance))


def _unpunctuated(sentence: Annotated) -> Annotated:
    inside = {at for first, last in _spans(sentence) for at in range(first, last + 1)}
    is_kept = [at in inside or word not in ',.;:!?"()' for at, word in enumerate(sentence.words)]
    if not any(is_kept):
        return sentence
    words = [word for word, kept in zip(sentence.words, is_kept, strict=True) if kept]
    return _moved(sentence, words, list(accumulate(is_kept, initial=0)))


def _moved(sentence: Annotated, words: Sequence[str], places: Sequence[int]) -> Annotated:
    """With other `words`, among which its word `i` is at `places[i]`."""
    return sentence._replace(
        words=words,
        mentions=[
            m._replace(first=places[m.first], last=places[m.last]) for m in sentence.mentions
        ],
        unknown=[places[at] for at in sentence.unknown],
        nouns=[[places[at] for at in noun] for noun in sentence.nouns],
    )
