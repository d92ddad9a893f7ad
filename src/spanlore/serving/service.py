"""One model with and without its knowledge, and the answers that requests get from it."""

import logging
from collections.abc import Sequence
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.runtime.asking import Day, checked_query, day_of
from spanlore.runtime.languages import checked_lang
from spanlore.runtime.manifest import Manifest
from spanlore.runtime.models import IncludedModels, Model
from spanlore.runtime.recognizer import Recognizer
from spanlore.runtime.selection import Selection
from spanlore.serving import schema
from spanlore.serving.types_file import WatchedTypes
from spanlore.text.document import Document, Entity
from spanlore.text.markup import Mark, highlight, hue_of
from spanlore.typeset.plan import Plan, Query
from spanlore.typeset.reading import TypesChoice, parse_types
from spanlore.version import __version__

logger = logging.getLogger(__name__)


class Service:
    """Two recognisers that share one model: one reads the knowledge base, and one does not."""

    def __init__(
        self,
        manifest: Manifest,
        model: Model | IncludedModels,
        kbs: Sequence[KnowledgeBase],
        *,
        lang: str | None = None,
        types: TypesChoice | None = None,
        today: Day | None = None,
        region: str | None = None,
    ) -> None:
        self._manifest, self._kbs, self._lang = manifest, kbs, checked_lang(lang)
        if model.takes_turns:
            logger.warning("Members load anew for each batch, which is slow. Raise --memory.")
        self._informed = Recognizer(manifest, model, kbs)
        self._plain = Recognizer(manifest, model) if kbs else self._informed
        self._types = None if types is None else WatchedTypes(types, self._informed._plan)
        self._today, self._region = day_of(today), region
        self.query(schema.TagRequest(texts=[]))  # A mistake in the defaults shows now.

    def knowledge(self) -> Sequence[KnowledgeBase]:
        """The knowledge bases as they stand now. Raises if one has changed and cannot be opened."""
        self._kbs = [kb.latest() for kb in self._kbs]
        return self._kbs

    def recognizer(self, request: schema.TagRequest) -> Recognizer:
        """The recogniser that a request asks for."""
        if not request.knowledge and self._manifest.needs_knowledge:
            raise SpanloreError("This model cannot tag without knowledge. Leave 'knowledge' out.")
        return self._informed if request.knowledge else self._plain

    def lang(self, request: schema.TagRequest) -> str | None:
        """The language of a request's texts, or else the server's."""
        return checked_lang(request.lang) or self._lang

    def has_types(self, request: schema.TagRequest) -> bool:
        """Whether a request is for other types than the model's own."""
        return request.types is not None or self._types is not None

    def query(self, request: schema.TagRequest) -> Query | None:
        """The request's types, or else the server's. Compiling them may take a while."""
        if request.types is not None:
            plan = self._requested(request)
        elif self._types:
            plan = self._types.latest()
        else:
            return None
        return checked_query(plan, request.today or self._today, request.region or self._region)

    def _requested(self, request: schema.TagRequest) -> Plan:
        """The plan of a request's own types, whose patterns may take only so much work."""
        types = parse_types(request.types)
        if sum(bool(each.pattern) for each in types.types) > schema.MAX_PATTERNS:
            raise SpanloreError(
                f"A request may have {schema.MAX_PATTERNS} patterns. Put more of them into the "
                "server's types file."
            )
        plan = self._informed._plan(types, warns=False)  # No client's text reaches the log.
        longest = schema.MAX_PATTERN_WORK // max(plan.rules.pattern_size, 1)
        if sum(map(len, request.texts)) > longest:
            raise SpanloreError(
                f"With these patterns, a request may have {longest:,} characters of text. Send "
                "less, or put the patterns into the server's types file."
            )
        return plan

    def selection(self, request: schema.TagRequest, query: Query | None) -> Selection:
        """Which entities a request wants, and whether as types or as groups."""
        choices = request.coarse, request.threshold, request.only, request.other_entries
        return Selection(self._manifest.labels, *choices, query)

    def records(
        self, documents: Sequence[Document], request: schema.TagRequest
    ) -> list[dict[str, Any]]:
        """The documents as JSON, with the extras that the request asks for."""
        records = [{"id": str(at), **each.to_dict()} for at, each in enumerate(documents, 1)]
        if request.explain:
            kbs = self.knowledge()
            for record, document in zip(records, documents, strict=True):
                record["entities"] = [_explained(entity, kbs) for entity in document.entities]
        if request.html:
            for record, document in zip(records, documents, strict=True):
                marks = [Mark(each.start, each.end, each.label) for each in document.entities]
                record["html"] = highlight(document.text, marks)
        return records

    def info(self) -> schema.Info:
        """What `/v1/info` answers."""
        kbs, is_needed = self.knowledge(), self._manifest.needs_knowledge
        entries = sum(kb.info()["entries"] for kb in kbs)
        labels = self._types.latest().labels if self._types else self._manifest.labels
        return schema.Info(
            version=__version__,
            labels=[schema.Label(name=name, hue=hue_of(name)) for name in labels],
            knowledge=schema.KnowledgeInfo(entries=entries, is_needed=is_needed) if kbs else None,
            limits={
                "body_bytes": schema.MAX_BODY,
                "texts": schema.MAX_TEXTS,
                "text_characters": schema.MAX_TEXT,
            },
        )


def _explained(entity: Entity, kbs: Sequence[KnowledgeBase]) -> dict[str, Any]:
    """An entity's record, with its other likely types and its entry's kind and text."""
    record = entity.to_dict()
    record["alternatives"] = [
        {"label": label, "score": round(score, 4)} for label, score in entity.alternatives
    ]
    link = entity.entry
    # Two catalogues may use the same ids, so the title must agree too.
    found = (kb.by_id(link.id) for kb in kbs) if link else ()
    if entry := next((each for each in found if each and link and each.title == link.title), None):
        record["entry"] |= {"kind": _cut(entry.kind), "text": _cut(entry.text)}
    return record


def _cut(text: str) -> str:
    """The start of a long text, with an ellipsis."""
    return text[: schema.MAX_DESCRIPTION] + "…" * (len(text) > schema.MAX_DESCRIPTION)
