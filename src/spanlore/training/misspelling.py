"""Training sentences whose names the encoder cannot know: misspelt ones and invented ones."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spanlore.features.sentence import Sentence
from spanlore.text.document import Span
from spanlore.text.typos import misspell
from spanlore.training.augmentation import entity_free_stretch

_OF_ENTITIES = 0.7
_OF_OTHER_WORDS = 0.05  # Otherwise a typo would be a sign of a name.
_NAME_LENGTHS = (1, 1, 2, 2, 2, 3)


def misspelt(sentence: Sentence, chance: random.Random) -> Sentence:
    """One typo in most entities, likelier in a long word, and one in a few of the other words."""
    words = list(sentence.words)
    entities = [range(span.first, span.last + 1) for span in sentence.spans]
    others = sorted(set(range(len(words))).difference(*entities))
    places = [at for at in others if chance.random() < _OF_OTHER_WORDS]
    for entity in entities:
        if chance.random() < _OF_ENTITIES:
            places += chance.choices(entity, [len(words[at]) + 0.1 for at in entity])
    for at in places:
        words[at] = misspell(words[at], chance, sentence.lang)
    return sentence._replace(words=words)


def with_invented_names(
    sentences: Sequence[Sentence], count: int, chance: random.Random
) -> Iterator[Sentence]:
    """Entities under new names, among words that say nothing of their types.

    Only the real name's entry can tell what each is. All types are equally likely, since a user's
    catalogue may hold nothing but the rarest.
    """
    by_type: dict[str, list[tuple[Sentence, Span]]] = defaultdict(list)
    name_words: dict[str | None, list[str]] = defaultdict(list)
    for sentence in sentences:
        for span in sentence.spans:
            by_type[span.label].append((sentence, span))
            name_words[sentence.lang] += sentence.words[span.first : span.last + 1]
    for mentions in chance.choices(list(by_type.values()), k=count):
        sentence, span = chance.choice(mentions)
        yield _invented(sentence, span, name_words[sentence.lang], chance)


def _invented(
    sentence: Sentence, real: Span, name_words: Sequence[str], chance: random.Random
) -> Sentence:
    name = []
    for _ in range(chance.choice(_NAME_LENGTHS)):
        start, end = chance.choices(name_words, k=2)
        name.append(start[: (len(start) + 1) // 2] + end[len(end) // 2 :])
    stretch = entity_free_stretch(sentence, chance)
    around = list(stretch.words[: chance.randint(0, 7)]) if stretch else []
    at = chance.randint(0, len(around))
    return Sentence(
        [*around[:at], *name, *around[at:]],
        [Span(at, at + len(name) - 1, real.label)],
        sentence.lang,
        real_name=" ".join(sentence.words[real.first : real.last + 1]),
    )
