"""Data whose answer can be known only from a knowledge base."""

import random

from spanlore import Document
from support.knowledge import base_of

HINTS = {"Artist": "ana", "Food": "bread"}
_NAMES = [a + b + c for a in "bcfgjkmn" for b in "pqtuvwxyz" for c in "0123456789"]
random.Random(0).shuffle(_NAMES)


def world(folder, start, stop, *, by_presence=False):
    """Sentences with invented names, and a base whose entries tell their types.

    `by_presence` is for contexts that say only whether a name is known: just the artists are.
    """
    chance, documents, entries = random.Random(start), [], []
    for name in _NAMES[start:stop]:
        label = chance.choice(sorted(HINTS))
        documents.append(Document.from_words(["we", "like", name], [(2, 2, label)]))
        if label == "Artist" or not by_presence:
            hint = HINTS[label]
            entry = {"text": f"{name} is {hint}", "links": [hint], "infobox": [hint]}
            entries.append({"title": name} | entry)
    return documents, base_of(folder, *entries).path
