"""The recogniser: from strings to documents with entities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlore.corpus.datasets import as_documents
from spanlore.corpus.records import Record
from spanlore.errors import SpanloreError
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.runtime.asking import Day, Planner, checked_query, day_of
from spanlore.runtime.languages import checked_lang, with_detected, with_lang
from spanlore.runtime.linking import Stretch, link_spans
from spanlore.runtime.manifest import Manifest
from spanlore.runtime.models import IncludedModels, Model
from spanlore.runtime.selection import Selection
from spanlore.runtime.taggers import Knowledge
from spanlore.text.document import Document, Entity, Link
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.plan import Plan, Query
from spanlore.typeset.reading import TypesChoice, read_types

_BATCH_SIZE = 256
_TURN_SIZE = 20_000  # If members take turns in memory, each batch loads them all again.
_CHARACTERS_A_TEXT = 800


class Recognizer:
    """A loaded model, made by `spanlore.load`. Threads may share one.

    Each method finds the model's own `labels`, or else the `types` given to it or to `load`: names,
    a dict of descriptions or tables, or a file's path. `today` and `region` settle the values of
    dates and amounts among them. `lang` is the language of texts that name none: a code, or `auto`
    to detect it. If no model was named, the language chooses between the two included ones.

    With `coarse`, the model's own types become the six MultiCoNER groups. Entities are left out if
    they score under `threshold`, or are of no type or group in `only`. An entry comes with up to
    `other_entries` runners-up.
    """

    labels: tuple[str, ...]

    def __init__(
        self,
        manifest: Manifest,
        model: Model | IncludedModels,
        kbs: Sequence[KnowledgeBase] = (),
        *,
        lang: str | None = None,
        types: TypesChoice | None = None,
        today: Day | None = None,
        region: str | None = None,
    ) -> None:
        self.labels = tuple(manifest.labels)
        self._model, self._links, self._lang = model, manifest.reads_vectors, checked_lang(lang)
        self._knowledge = Knowledge(kbs) if kbs else None
        self._batch_size = _TURN_SIZE if model.takes_turns else _BATCH_SIZE
        self._planner = Planner(self.labels, by_name=manifest.reads_types)
        self._today, self._region = day_of(today), region
        self._default_plan = None if types is None else self._plan(read_types(types))
        self._query(None, None, None)  # A mistake in the defaults shows now.

    def tag(
        self,
        text: str | Document,
        *,
        lang: str | None = None,
        types: TypesChoice | None = None,
        today: Day | None = None,
        region: str | None = None,
        coarse: bool = False,
        threshold: float = 0,
        only: Iterable[str] | None = None,
        other_entries: int = 0,
    ) -> Document:
        """Tag one text. A `Document` keeps its id, its other keys and its words."""
        query = self._query(types, today, region)
        select = Selection(self.labels, coarse, threshold, only, other_entries, query)
        return select(self._tag_batch(list(self._documents([text], lang)), query)[0])

    def tag_words(
        self,
        words: Sequence[str],
        *,
        lang: str | None = None,
        types: TypesChoice | None = None,
        today: Day | None = None,
        region: str | None = None,
        coarse: bool = False,
        threshold: float = 0,
        only: Iterable[str] | None = None,
        other_entries: int = 0,
    ) -> Document:
        """Tag one sentence that is already cut into words. Its text joins them with spaces."""
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise TypeError("tag_words takes a list of strings. For one string, use tag.")
        return self.tag(
            Document.from_words(words),
            lang=lang,
            types=types,
            today=today,
            region=region,
            coarse=coarse,
            threshold=threshold,
            only=only,
            other_entries=other_entries,
        )

    def tag_many(
        self,
        texts: Iterable[str | Document | Record],
        *,
        lang: str | None = None,
        types: TypesChoice | None = None,
        today: Day | None = None,
        region: str | None = None,
        coarse: bool = False,
        threshold: float = 0,
        only: Iterable[str] | None = None,
        other_entries: int = 0,
        batch_size: int | None = None,
    ) -> Iterator[Document]:
        """Tag texts lazily and in order, reading at most `batch_size` ahead.

        The default is 256, or 20,000 where members take turns in memory.
        """
        if isinstance(texts, str):
            raise TypeError("tag_many takes many texts. For one string, use tag.")
        query = self._query(types, today, region)
        select = Selection(self.labels, coarse, threshold, only, other_entries, query)
        batches = _batches(self._documents(texts, lang), batch_size or self._batch_size)
        return (select(each) for batch in batches for each in self._tag_batch(batch, query))

    def link(
        self,
        text: str | Document,
        spans: Iterable[Stretch],
        *,
        lang: str | None = None,
        other_entries: int = 0,
    ) -> list[Link | None]:
        """The likeliest entry for each span of the text, or `None` if no entry has its name.

        A span is an `Entity`, or its start and exclusive end in characters. An entry's `score` may
        be low, if the thing that is meant seems to be missing from the knowledge.
        """
        (document,) = map(with_detected, self._documents([text], lang))
        stage = self._model.for_lang(document.lang).stages[0].taggers
        tagger = next((each for each in stage if each.inputs.context.is_vectors), None)
        if not tagger or not self._knowledge:
            raise SpanloreError(
                "Linking needs knowledge, and a model that was trained with some. Load the "
                "included model, or give yours kb=."
            )
        if other_entries < 0:
            raise SpanloreError(f"{other_entries} other entries cannot be shown. Give 0 or more.")
        knowledge = self._knowledge = self._knowledge.renewed()
        links = link_spans(document, spans, tagger, knowledge)
        return [link and link._replace(others=link.others[:other_entries]) for link in links]

    def _documents(
        self, texts: Iterable[str | Document | Record], lang: str | None
    ) -> Iterator[Document]:
        lang = checked_lang(lang) or self._lang
        return (with_lang(each, lang) for each in as_documents(texts, labelled=False))

    def _query(
        self, types: TypesChoice | None, today: Day | None, region: str | None
    ) -> Query | None:
        """What a call asks for, with the defaults from `load`. `None` is the model's own types."""
        plan = self._default_plan if types is None else self._plan(read_types(types))
        today = day_of(today) or self._today
        return checked_query(plan, today, region or self._region) if plan else None

    def _plan(self, types: TypeSet, *, warns: bool = True) -> Plan:
        kbs = [kb.latest() for kb in self._knowledge.kbs] if self._knowledge else []
        return self._planner.plan(types, kbs, warns=warns)

    def _tag_batch(self, documents: Sequence[Document], query: Query | None) -> list[Document]:
        """Calibrated entities with all their runners-up, for a `Selection` to choose from."""
        knowledge = self._knowledge = self._knowledge and self._knowledge.renewed()
        kbs, documents = knowledge.kbs if knowledge else (), list(map(with_detected, documents))
        if query and not query.plan.needs_model:
            tagged = [replace(each, entities=()) for each in documents]
        else:
            tagged = self._model.predict(documents, knowledge, query)
        if query:
            tagged = [query.answer(each, kbs) for each in tagged]
        if (kbs and self._links) or (query and any(kb.catalogue for kb in kbs)):
            return [
                replace(each, entities=tuple(map(_looked_up, each.entities))) for each in tagged
            ]
        return tagged


def _looked_up(entity: Entity) -> Entity:
    return replace(entity, is_looked_up=True)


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
