"""The spaCy component `spanlore`. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans, minibatch

from spanlore.text.document import Document, Entity

if TYPE_CHECKING:
    from spanlore.runtime.recognizer import Recognizer

SCORE, SOURCE, VALUE = "spanlore_score", "spanlore_source", "spanlore_value"


@dataclass
class Component:
    """It puts every entity into `doc.spans[name]`, and into `doc.ents` where they have room."""

    name: str
    model: str | None = None
    kb: str | list[str] | bool | None = True
    coarse: bool = False
    threshold: float = 0.0
    only: list[str] | None = None
    overwrite_ents: bool = False
    device: str = "cpu"
    threads: int | None = None
    types: str | list[str] | dict[str, Any] | None = None
    today: str | None = None
    region: str | None = None
    fast: bool = False
    lang: str | None = None

    @cached_property
    def recognizer(self) -> "Recognizer":
        from spanlore.runtime.loading import load

        for extension in (SCORE, SOURCE, VALUE):
            Span.set_extension(extension, default=None, force=True)
        return load(
            self.model,
            kb=self.kb,
            lang=self.lang,
            types=self.types,
            today=self.today,
            region=self.region,
            fast=self.fast,
            device=self.device,
            threads=self.threads,
        )

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            texts = [
                Document(doc.text, meta={"lang": self.lang or _language(doc)}) for doc in batch
            ]
            yield from map(self._annotated, batch, self.tag(texts))

    def tag(self, texts: Iterable[Document]) -> Iterator[Document]:
        return self.recognizer.tag_many(
            texts, coarse=self.coarse, threshold=self.threshold, only=self.only
        )

    def _annotated(self, doc: Doc, document: Document) -> Doc:
        spans = [span for entity in document.entities if (span := _span(doc, entity))]
        doc.spans[self.name] = SpanGroup(doc, name=self.name, spans=spans)
        kept = [] if self.overwrite_ents else list(doc.ents)
        taken = {token.i for span in kept for token in span}
        free = (span for span in spans if taken.isdisjoint(range(span.start, span.end)))
        doc.set_ents([*kept, *filter_spans(free)])
        return doc

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the model for itself."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


@Language.factory(
    "spanlore",
    assigns=["doc.ents", "doc.spans", "token.ent_type", "token.ent_iob"],
    default_config={each.name: each.default for each in fields(Component)[1:]},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    kb: str | list[str] | bool | None,
    coarse: bool,
    threshold: float,
    only: list[str] | None,
    overwrite_ents: bool,
    device: str,
    threads: int | None,
    types: str | list[str] | dict[str, Any] | None,
    today: str | None,
    region: str | None,
    fast: bool,
    lang: str | None,
) -> Component:
    component = Component(
        name,
        model,
        kb,
        coarse,
        threshold,
        only,
        overwrite_ents,
        device,
        threads,
        types,
        today,
        region,
        fast,
        lang,
    )
    component.tag([])  # A wrong folder or type shows now, not at the first text.
    return component


def _language(doc: Doc) -> str | None:
    return None if doc.lang_ in ("xx", "mul") else doc.lang_


def _span(doc: Doc, entity: Entity) -> Span | None:
    """An entity that ends inside one of spaCy's tokens grows to hold it."""
    entry = entity.entry.id if entity.entry else ""
    span = doc.char_span(entity.start, entity.end, entity.label, entry, alignment_mode="expand")
    if span:
        span._.set(SCORE, entity.score)
        if entity.source:
            span._.set(SOURCE, entity.source)
            span._.set(VALUE, entity.value)
    return span
