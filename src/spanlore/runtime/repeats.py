"""Remembering the entities of short texts, since a log of queries repeats itself."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from threading import Lock

from spanlore.text.document import Document, Entity

_TEXTS, _MAX_CHARACTERS = 5000, 100


class Repeats:
    """The answers to the last few thousand short texts. Threads may share it.

    They hold for one setting of knowledge and types, and are forgotten when another is asked for.
    """

    def __init__(self) -> None:
        self._setting: Sequence[object] = ()
        self._known: OrderedDict[Hashable, Sequence[Entity]] = OrderedDict()
        self._lock = Lock()

    def tagged(
        self,
        documents: Sequence[Document],
        setting: Sequence[object],
        tag: Callable[[Sequence[Document]], Sequence[Document]],
    ) -> list[Document]:
        """The documents with entities. `tag` gets each text that is not remembered, once."""
        keys = [(each.text, each.lang, _cuts(each)) for each in documents]
        with self._lock:
            if list(map(id, setting)) != list(map(id, self._setting)):
                self._setting, self._known = setting, OrderedDict()
            known = self._known
            answers = {key: known[key] for key in keys if key in known}
        new = {key: each for key, each in zip(keys, documents, strict=True) if key not in answers}
        if new:
            answers.update(zip(new, (d.entities for d in tag(list(new.values()))), strict=True))
        with self._lock:
            for key, entities in answers.items():
                if len(key[0]) <= _MAX_CHARACTERS:
                    known[key] = entities
                    known.move_to_end(key)
            while len(known) > _TEXTS:
                known.popitem(last=False)
        return [replace(d, entities=answers[key]) for d, key in zip(documents, keys, strict=True)]


def _cuts(document: Document) -> Hashable:
    """The same text may have other entities if it came as words."""
    words = document.word_offsets
    return None if words is None else tuple(map(tuple, words))
