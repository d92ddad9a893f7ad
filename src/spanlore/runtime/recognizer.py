"""The recogniser: from strings to documents with entities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

from spanlore.errors import SpanloreError
from spanlore.features.windows import Window, WindowCutter, join_windows, sentences_of
from spanlore.text.document import Document, Span, entities_of, offsets_of
from spanlore.text.groups import group_of, has_groups
from spanlore.text.words import Offsets

BATCH_SIZE = 256
_BATCH_CHARACTERS = 200_000


class Backend(Protocol):
    def predict(self, windows: Sequence[Window]) -> list[list[Span]]:
        """Each window's spans, which do not depend on the other windows."""


class Recognizer:
    """A loaded model, made by `spanlore.load`. Threads may share one.

    With `coarse`, each method labels entities with the six MultiCoNER groups instead of types.
    """

    def __init__(self, labels: Sequence[str], cutter: WindowCutter, backend: Backend) -> None:
        self.labels = tuple(labels)
        self._cutter = cutter
        self._backend = backend

    def tag(self, text: str | Document, *, coarse: bool = False) -> Document:
        """Tag one text. A `Document` keeps its id, its other keys and its words."""
        return next(self.tag_many([text], coarse=coarse))

    def tag_words(self, words: Sequence[str], *, coarse: bool = False) -> Document:
        """Tag one sentence that is already cut into words. Its text joins them with spaces."""
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise TypeError("tag_words takes a list of strings. For one string, use tag.")
        return self.tag(Document.from_words(words), coarse=coarse)

    def tag_many(
        self, texts: Iterable[str | Document], *, coarse: bool = False, batch_size: int = BATCH_SIZE
    ) -> Iterator[Document]:
        """Tag texts lazily and in order, reading at most `batch_size` ahead."""
        if isinstance(texts, str):
            raise TypeError("tag_many takes many texts. For one string, use tag.")
        if coarse and not has_groups(set(self.labels)):
            raise SpanloreError(
                "Coarse groups are defined for MultiCoNER's types, and this model has others. "
                "Leave out --coarse."
            )
        batches = _batches(map(_as_document, texts), batch_size)
        return (document for batch in batches for document in self._tag_batch(batch, coarse))

    def _tag_batch(self, documents: Sequence[Document], coarse: bool) -> Iterator[Document]:
        words = [offsets_of(document) for document in documents]
        windows = list(map(self._windows, documents, words))
        answers = iter(self._backend.predict(list(chain.from_iterable(windows))))
        for document, offsets, own in zip(documents, words, windows, strict=True):
            spans = join_windows((window, next(answers)) for window in own)
            if coarse:
                spans = [span._replace(label=group_of(span.label)) for span in spans]
            yield replace(document, entities=entities_of(document.text, offsets, spans))

    def _windows(self, document: Document, offsets: Sequence[Offsets]) -> list[Window]:
        words = [document.text[start:end] for start, end in offsets]
        return [
            window
            for sentence in sentences_of(document, offsets)
            for window in self._cutter.cut(words[sentence.start : sentence.stop], sentence.start)
        ]


def _as_document(text: str | Document) -> Document:
    if isinstance(text, str):
        return Document(text)
    if isinstance(text, Document):
        return text
    raise TypeError(
        f"A text is a string or a Document, not {type(text).__name__}. "
        "For a list of words use tag_words, and for a list of texts use tag_many."
    )


def _batches(documents: Iterable[Document], size: int) -> Iterator[list[Document]]:
    """When reading fails, the documents read before are still handed on."""
    batch: list[Document] = []
    characters = 0
    try:
        for document in documents:
            batch.append(document)
            characters += len(document.text)
            if len(batch) >= size or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except Exception:
        yield batch
        raise
    yield batch
