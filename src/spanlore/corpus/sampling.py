"""Seeded random samples."""

import heapq
import random
from collections.abc import Iterable

from spanlore.text.document import Document


def sample(documents: Iterable[Document], size: int, seed: int) -> list[Document]:
    """`size` documents in their original order. No more than that are held in memory."""
    chance = random.Random(seed)
    drawn = heapq.nsmallest(size, enumerate(documents), key=lambda _: chance.random())
    return [document for _, document in sorted(drawn)]
