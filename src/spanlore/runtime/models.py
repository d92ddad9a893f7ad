"""A model in memory, and the choice between the two included ones by a text's language."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock

from spanlore.features.windows import Subwords
from spanlore.runtime.languages import Notes, is_english
from spanlore.runtime.manifest import Curve, Manifest
from spanlore.runtime.repeats import Repeats
from spanlore.runtime.taggers import Ensemble, Knowledge, tag_documents
from spanlore.runtime.type_vectors import TypeEmbedder
from spanlore.text.document import Document, Entity
from spanlore.typeset.decoding import AskedTypes
from spanlore.typeset.plan import Query


class Model:
    """A model's stages, with its calibration and the vectors of the types that were asked for."""

    def __init__(
        self, manifest: Manifest, stages: Sequence[Ensemble], *, takes_turns: bool = False
    ) -> None:
        self.stages, self.takes_turns, self._calibration = stages, takes_turns, manifest.calibration
        self._reads_knowledge = manifest.reads_vectors or manifest.needs_knowledge
        self._embedder = TypeEmbedder(stages[0].taggers[0]) if manifest.reads_types else None
        self._repeats = Repeats()

    @property
    def subwords(self) -> Subwords:
        return self.stages[0].taggers[0].inputs.cutter.subwords

    def for_lang(self, lang: str | None) -> "Model":
        """The model for text in this language: a user's own reads them all."""
        return self

    def predict(
        self, documents: Sequence[Document], knowledge: Knowledge | None, query: Query | None
    ) -> list[Document]:
        """The model's entities with calibrated scores. This is the only place that runs it."""
        kbs, asked = knowledge.kbs if knowledge else (), None
        if query and self._embedder and query.plan.open_types.types:
            asked = self._embedder.asked(query.plan.open_types, kbs)
        knowledge = knowledge if self._reads_knowledge else None
        tag = partial(self._tag, knowledge=knowledge, asked=asked, has_sources=bool(query))
        if self.stages[0].takes_spans:  # The answer then depends on the entities that were given.
            return tag(documents)
        return self._repeats.tagged(documents, (knowledge, asked, bool(query)), tag)

    def _tag(
        self,
        documents: Sequence[Document],
        knowledge: Knowledge | None,
        asked: AskedTypes | None,
        has_sources: bool,
    ) -> list[Document]:
        tagged = tag_documents(documents, self.stages, knowledge, asked)
        curves, is_informed = self._calibration, knowledge and knowledge.has_encyclopaedia

        def finished(entity: Entity) -> Entity:
            if curves and not (asked and entity.label in asked.types.labels):
                entity = _calibrated(entity, curves.informed if is_informed else curves.plain)
            return replace(entity, source="") if entity.source and not has_sources else entity

        return [replace(each, entities=tuple(map(finished, each.entities))) for each in tagged]


class IncludedModels:
    """The multilingual model, and perhaps the English one. Each loads when a text first needs it.

    They have the same labels and abilities, so one plan of types serves both.
    """

    takes_turns = False

    def __init__(
        self, english: Callable[[], Model] | None, multilingual: Callable[[], Model]
    ) -> None:
        self._loaders = {True: english, False: multilingual}  # By whether it is the English one.
        self._loaded: dict[bool, Model] = {}
        self._lock, self._notes = Lock(), Notes()

    def for_lang(self, lang: str | None) -> Model:
        """The model for text in this language."""
        return self._model(self._goes_to_english(lang))

    def predict(
        self, documents: Sequence[Document], knowledge: Knowledge | None, query: Query | None
    ) -> list[Document]:
        """As `Model.predict`, with each text given to its language's model."""
        ways, answers = [self._goes_to_english(each.lang) for each in documents], {}
        for english in dict.fromkeys(ways):
            own = [each for each, way in zip(documents, ways, strict=True) if way == english]
            model = self._model(english)
            if not english:
                self._notes.of_multilingual(own)
            else:
                self._notes.of_english(own, model.subwords)
            answers[english] = iter(model.predict(own, knowledge, query))
        return [next(answers[way]) for way in ways]

    def _goes_to_english(self, lang: str | None) -> bool:
        return is_english(lang) and bool(self._loaders[True])

    def _model(self, english: bool) -> Model:
        if english not in self._loaded:
            with self._lock:
                if english not in self._loaded and (load := self._loaders[english]):
                    self._loaded[english] = load()
        return self._loaded[english]


def _calibrated(entity: Entity, curve: Curve) -> Entity:
    """The runners-up keep their shares of what the new score leaves.

    Where that would bring the first of them up to the winner, they all grow less.
    """
    if not entity.score:
        return entity
    score = curve(entity.score)
    scale = (1 - score) / max(1 - entity.score, 1e-6)
    if entity.alternatives and (second := entity.alternatives[0][1]):
        scale = min(scale, (score / entity.score + score / second) / 2)
    others = tuple((label, scale * each) for label, each in entity.alternatives)
    return replace(entity, score=score, alternatives=others)
