"""Choosing the sentences that teach the most, and none that a test file has too."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from spanlore.text.words import search_terms
from spanlore.training.distant.records import Annotated, Mention

_SHINGLE = 8  # Texts that share so many words in a row count as the same.
_POOL = 2  # The first pass keeps this many times the sentences that are wanted.
_NAMELESS_SHARE = 0.06


class Excluded:
    """The texts that training must not see."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._shingles = {shingle for text in texts for shingle in _shingles(text)}

    def has(self, words: Sequence[str]) -> bool:
        return bool(self._shingles) and not self._shingles.isdisjoint(_shingles(" ".join(words)))


def _shingles(text: str) -> Iterator[int]:
    terms = search_terms(text)
    starts = range(max(len(terms) - _SHINGLE + 1, 1))
    return (hash(tuple(terms[at : at + _SHINGLE])) for at in starts)


def choose(sentences: Iterable[Annotated], count: int, chance: random.Random) -> list[Annotated]:
    """A weighted sample, in bounded memory. It favours links, rare types and rare names."""

    def draw(pool: Iterable[Annotated], size: int, counts: Counter[str]) -> list[Annotated]:
        return nlargest(size, pool, key=lambda s: math.log(1 - chance.random()) / _worth(s, counts))

    nameless: list[Annotated] = []
    room, seen = round(_NAMELESS_SHARE * count), 0

    def with_names() -> Iterator[Annotated]:
        nonlocal seen
        for sentence in sentences:
            if sentence.mentions:
                yield sentence
            elif not sentence.unknown:
                seen += 1
                if len(nameless) < room:
                    nameless.append(sentence)
                elif (at := chance.randrange(seen)) < room:
                    nameless[at] = sentence

    pool = draw(with_names(), _POOL * count, Counter())
    counts = Counter(key for s in pool for mention in s.mentions for key in _keys(s, mention))
    return draw(pool, count - len(nameless), counts) + nameless


def _keys(sentence: Annotated, mention: Mention) -> tuple[str, str]:
    name = " ".join(sentence.words[mention.first : mention.last + 1])
    return f"name {name}", f"type {mention.types[:1]}"


def _worth(sentence: Annotated, counts: Counter[str]) -> float:
    worth = 1e-3
    for mention in sentence.mentions:
        name, kind = (max(counts[key], 1) for key in _keys(sentence, mention))
        own = (1 if mention.link else 0.3) * (1 if mention.types else 0.3)
        worth += own / name**0.3 / max(kind, 30) ** 0.35
    return float(10 * worth / (len(sentence.words) + 5) / (1 + len(sentence.unknown)) ** 0.5) ** 2
