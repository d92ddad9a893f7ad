"""What `kb context` shows: the context of a text, and a member's exact input."""

from collections.abc import Sequence
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.features.contexts import Query, Retriever
from spanlore.features.inputs import CONTEXT_VERSION, ContextName, ContextSettings, cut_sentences
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import Hardware, load_tagger
from spanlore.runtime.taggers import Ensemble, Knowledge, tag_documents
from spanlore.text.document import Document, Entity, check_entities, words_and_spans

Record = dict[str, Any]


def with_spans(text: str, spans: Sequence[str], lang: str | None) -> Document:
    """The text with each of `spans` marked where it first occurs."""
    entities = []
    for span in spans:
        if (start := text.find(span)) < 0 or not span.strip():
            raise SpanloreError(f"--span {span!r} is not in the text. Copy it from there.")
        entities.append(Entity(start, start + len(span), span, "span"))
    check_entities(document := Document(text, entities, meta={"lang": lang}))
    return document


def retrieved(
    document: Document,
    retriever: Retriever,
    names: Sequence[ContextName],
    settings: ContextSettings,
) -> list[Record]:
    """Each sentence's contexts, as a new model gets them, before any cut to fit a window."""
    records, settings = [], settings.model_copy(update={"context_version": CONTEXT_VERSION})
    for words, spans, lang, _ in cut_sentences(document, *words_and_spans(document)).values():
        edges = tuple((span.first, span.last) for span in spans) or None
        query = Query(tuple(words), lang, edges, settings)
        for name in names:
            items = [item for part in retriever.retrieve(name, query) for item in part]
            records.append({"sentence": " ".join(words), "context": name, "items": items})
    return records


def member_inputs(
    document: Document, retriever: Retriever, names: Sequence[ContextName], folder: ModelFolder
) -> list[Record]:
    """The pieces that the model's members read, once for all that read the same.

    A second stage gets the document's spans, or without any, those that the first stage finds.
    """
    records, first = [], folder.manifest.stages[0]
    if len(folder.manifest.stages) > 1 and not document.entities:
        taggers = [load_tagger(folder, each, Hardware(), stays=False) for each in first.members]
        (document,) = tag_documents(
            [document], [Ensemble(taggers, first.combine)], Knowledge([retriever.kb])
        )
    sentences = cut_sentences(document, *words_and_spans(document)).values()
    for number, stage in enumerate(folder.manifest.stages, 1):
        for member in (each for each in stage.members if each.context.context in names):
            inputs = folder.inputs(member)
            for window in (w for each in sentences for w in retriever.windows(inputs, each)):
                pieces = inputs.cutter.subwords.names(window.ids)
                record = {"stage": number, "context": member.context.context, "pieces": pieces}
                records += [] if record in records else [record]
    return records
