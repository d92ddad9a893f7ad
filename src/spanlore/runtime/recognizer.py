"""The recogniser: from strings to documents with entities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.features.contexts.retriever import Retriever
from spanlore.features.sentence import cut_sentences
from spanlore.knowledge.base import Knowledge
from spanlore.runtime.ensemble import Ensemble
from spanlore.text.alignment import words_and_spans
from spanlore.text.document import Document, entities_of, offsets_of
from spanlore.text.groups import group_of, has_groups

_BATCH_SIZE = 256
_TURN_SIZE = 20_000  # Where members take turns, each batch costs the time to load them.
_CHARACTERS_A_TEXT = 800


class Recognizer:
    """A loaded model, made by `spanlore.load`. Threads may share one.

    With `coarse`, each method labels entities with the six MultiCoNER groups instead of types.
    """

    def __init__(
        self,
        labels: Sequence[str],
        stages: Sequence[Ensemble],
        knowledge: Knowledge | None = None,
        *,
        takes_turns: bool = False,
    ) -> None:
        self.labels = tuple(labels)
        self._stages = stages
        self._knowledge = knowledge
        self._batch_size = _TURN_SIZE if takes_turns else _BATCH_SIZE

    def tag(self, text: str | Document, *, coarse: bool = False) -> Document:
        """Tag one text. A `Document` keeps its id, its other keys and its words."""
        return next(self.tag_many([text], coarse=coarse))

    def tag_words(self, words: Sequence[str], *, coarse: bool = False) -> Document:
        """Tag one sentence that is already cut into words. Its text joins them with spaces."""
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise TypeError("tag_words takes a list of strings. For one string, use tag.")
        return self.tag(Document.from_words(words), coarse=coarse)

    def tag_many(
        self,
        texts: Iterable[str | Document],
        *,
        coarse: bool = False,
        batch_size: int | None = None,
    ) -> Iterator[Document]:
        """Tag texts lazily and in order, reading at most `batch_size` ahead.

        The default is 256, or 20,000 where members take turns in memory.
        """
        if isinstance(texts, str):
            raise TypeError("tag_many takes many texts. For one string, use tag.")
        if coarse and not has_groups(set(self.labels)):
            raise SpanloreError(
                "Coarse groups are defined for MultiCoNER's types, and this model has others. "
                "Leave out --coarse."
            )
        batches = _batches(map(_as_document, texts), batch_size or self._batch_size)
        return (document for batch in batches for document in self._tag_batch(batch, coarse))

    def _tag_batch(self, documents: Sequence[Document], coarse: bool) -> Iterator[Document]:
        retriever = None
        if self._knowledge:
            self._knowledge = self._knowledge.latest()
            retriever = Retriever(self._knowledge)
        for document in tag_documents(documents, self._stages, retriever):
            if coarse:
                grouped = (replace(each, label=group_of(each.label)) for each in document.entities)
                document = replace(document, entities=tuple(grouped))
            yield document


def tag_documents(
    documents: Sequence[Document], stages: Sequence[Ensemble], retriever: Retriever | None
) -> list[Document]:
    """Pass sentences through the stages. A second stage alone types the documents' entities."""
    is_given = stages[0].takes_spans
    cuts = [words_and_spans(each) if is_given else (offsets_of(each), []) for each in documents]
    parts = [cut_sentences(each, *cut) for each, cut in zip(documents, cuts, strict=True)]
    sentences = [sentence for own in parts for sentence in own.values()]
    for stage in stages:
        answers = stage.predict(sentences, retriever)
        sentences = [each._replace(spans=s) for each, s in zip(sentences, answers, strict=True)]
    tagged, rest = [], iter(sentences)
    for document, (offsets, _), own in zip(documents, cuts, parts, strict=True):
        spans = [span.shifted(start) for start in own for span in next(rest).spans]
        tagged.append(replace(document, entities=entities_of(document.text, offsets, spans)))
    return tagged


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
            if len(batch) >= size or characters >= _CHARACTERS_A_TEXT * max(size, _BATCH_SIZE):
                yield batch
                batch, characters = [], 0
    except Exception:
        yield batch
        raise
    yield batch
