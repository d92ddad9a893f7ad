"""A text, the entities that point into it, and the same entities as spans of words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, Self

from spanlore.errors import SpanloreError
from spanlore.text.markup import Mark, highlight
from spanlore.text.words import Offsets, split_words


class _LinkFields(NamedTuple):
    id: str
    title: str
    lang: str


class Link(_LinkFields):
    """The entry of a knowledge base that an entity stands for. It unpacks into `id, title, lang`.

    `kind` says in a few words what it is, and `wikidata` is its item's id. Either may be empty.
    `score` is the chance that this is the right entry, if the model gives one. `others` are the
    runners-up, best first, each with its score.
    """

    id: str
    title: str
    lang: str
    kind: str = ""
    wikidata: str = ""
    score: float | None = None
    others: tuple["Link", ...] = ()

    def __new__(
        cls,
        id: str,
        title: str,
        lang: str,
        kind: str = "",
        wikidata: str = "",
        score: float | None = None,
        others: tuple["Link", ...] = (),
    ) -> Self:
        link = super().__new__(cls, id, title, lang)
        vars(link).update(kind=kind, wikidata=wikidata, score=score, others=others)
        return link

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A link is shared by many entities, and cannot be changed.")

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)

    def to_dict(self) -> dict[str, Any]:
        """The record that JSON holds, with each further field where it is known.

        A recogniser leaves `others` empty unless they were asked for.
        """
        known = {"kind": self.kind, "wikidata": self.wikidata}
        record = self._asdict() | {key: value for key, value in known.items() if value}
        if self.score is not None:
            record["score"] = round(self.score, 4)
        if self.others:
            record["others"] = [other.to_dict() for other in self.others]
        return record


Alternatives = tuple[tuple[str, float], ...]  # The next likeliest labels, with their scores.


class _SpanFields(NamedTuple):
    first: int
    last: int
    label: str
    probability: float | None = None
    entry: Link | None = None
    alternatives: Alternatives = ()


class Span(_SpanFields):
    """An entity counted in words, `first` to `last` inclusive: the form in which models answer.

    It unpacks into its first six fields. `source` is as in `Entity`.
    """

    source: str = ""

    def __new__(
        cls,
        first: int,
        last: int,
        label: str,
        probability: float | None = None,
        entry: Link | None = None,
        alternatives: Alternatives = (),
        source: str = "",
    ) -> Self:
        span = tuple.__new__(cls, (first, last, label, probability, entry, alternatives))
        if source:
            span.source = source
        return span

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)

    def shifted(self, by: int) -> "Span":
        return Span(self.first + by, self.last + by, *self[2:], self.source) if by else self


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled stretch of a text. `start` and `end` count code points; `end` is exclusive.

    If it `is_looked_up` in a knowledge base, `entry` is the one that fits, or `None`.
    Where types were asked for, `source` says what decided it: `rule`, `pattern`, `entry` or
    `model`. An exact type, such as a date, has a normalised `value` that JSON can hold.
    """

    start: int
    end: int
    text: str
    label: str
    score: float | None = None
    entry: Link | None = field(default=None, kw_only=True)
    is_looked_up: bool = field(default=False, kw_only=True, repr=False, compare=False)
    alternatives: Alternatives = field(default=(), kw_only=True, repr=False, compare=False)
    source: str = field(default="", kw_only=True, repr=False, compare=False)
    value: Any = field(default=None, kw_only=True, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        record = {"start": self.start, "end": self.end, "text": self.text, "label": self.label}
        if self.score is not None:
            record["score"] = round(self.score, 4)
        if self.entry or self.is_looked_up:
            record["entry"] = self.entry and self.entry.to_dict()
        if self.source:
            record["source"] = self.source
        if self.value is not None:
            record["value"] = self.value
        return record


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a document was read.

    In a file of one word a line, `word_lines` has each one's line. In a JSON array, which may be
    all one line, `record` has its position.
    """

    source: str
    line: int
    word_lines: Sequence[int] = ()
    record: int | None = None

    def __str__(self) -> str:
        return f"{self.source}:{self.line}" + (f" (record {self.record})" if self.record else "")


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its entities, gold or predicted.

    `word_offsets` is set when the source came already cut into words, which are then kept.
    `meta` holds a record's other keys; Spanlore itself reads `lang` and `noisy` there.
    """

    text: str
    entities: Sequence[Entity] = ()
    id: Any = field(default=None, kw_only=True)
    word_offsets: Sequence[Offsets] | None = field(default=None, kw_only=True, repr=False)
    meta: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    origin: Origin | None = field(default=None, kw_only=True, repr=False, compare=False)

    @classmethod
    def from_words(cls, words: Sequence[str], spans: Iterable[Span] = (), **fields: Any) -> Self:
        """Join the words with single spaces. A span is `(first word, last word, label)`."""
        offsets, position = [], 0
        for word in words:
            offsets.append((position, position + len(word)))
            position += len(word) + 1
        text = " ".join(words)
        given = (span if isinstance(span, Span) else Span(*span) for span in spans)
        entities = entities_of(text, offsets, given)
        return cls(text, entities, word_offsets=tuple(offsets), **fields)

    @property
    def lang(self) -> str | None:
        lang = self.meta.get("lang")
        return lang if isinstance(lang, str) and lang else None

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in offsets_of(self)]

    def to_dict(self) -> dict[str, Any]:
        """The record that JSON Lines files hold."""
        record = {} if self.id is None else {"id": self.id}
        record |= {"text": self.text, "entities": [entity.to_dict() for entity in self.entities]}
        if self.word_offsets is not None and list(self.word_offsets) != split_words(self.text):
            record["word_offsets"] = [list(word) for word in self.word_offsets]
        return record | {key: value for key, value in self.meta.items() if key not in record}

    def _repr_html_(self) -> str:
        return highlighted(self.text, self.entities)


def highlighted(text: str, entities: Iterable[Entity]) -> str:
    """The text as HTML, with each entity marked."""

    def mark(entity: Entity) -> Mark:
        notes = [] if entity.score is None else [f"score {entity.score:.2f}"]
        notes += [entity.entry.title] if entity.entry else []
        return Mark(entity.start, entity.end, entity.label, ", ".join(notes))

    return highlight(text, list(map(mark, entities)))


def offsets_of(document: Document) -> Sequence[Offsets]:
    """The document's own words, or else ours."""
    return split_words(document.text) if document.word_offsets is None else document.word_offsets


def entities_of(text: str, words: Sequence[Offsets], spans: Iterable[Span]) -> tuple[Entity, ...]:
    """Turn spans of words into entities with offsets."""
    edges = ((words[span.first][0], words[span.last][1], span) for span in spans)
    return tuple(
        Entity(
            *(start, end, text[start:end], span.label, span.probability),
            entry=span.entry,
            alternatives=span.alternatives,
            source=span.source,
        )
        for start, end, span in edges
    )


def place_of(document: Document, entity: Entity | None = None) -> str:
    """The file and line of a document or of one of its entities, for messages."""
    origin = document.origin
    if origin is None:
        return f"the text {document.text[:40]!r}"
    if entity and origin.word_lines and document.word_offsets:
        for (start, _), line in zip(document.word_offsets, origin.word_lines, strict=False):
            if start >= entity.start:
                return f"{origin.source}:{line}"
    return str(origin)


def check_entities(document: Document) -> None:
    """Refuse entities that lie outside the text or overlap."""
    entities = sorted(document.entities, key=lambda entity: (entity.start, entity.end))
    for entity in entities:
        if not 0 <= entity.start <= entity.end <= len(document.text):
            raise SpanloreError(
                f"{place_of(document)}: the {entity.label} span {entity.start}-{entity.end} does "
                f"not lie within its text of {len(document.text)} characters. Correct its offsets."
            )
    for left, right in pairwise(entities):
        if right.start < left.end:
            raise SpanloreError(
                f"{place_of(document)}: the spans {left.start}-{left.end} ({left.text!r}) and "
                f"{right.start}-{right.end} ({right.text!r}) overlap. Keep one of them."
            )


def words_and_spans(document: Document) -> tuple[list[Offsets], list[Span]]:
    """The document's words and its entities as spans. A word is cut where an entity's edge is."""
    cuts = sorted({edge for entity in document.entities for edge in (entity.start, entity.end)})
    words: list[Offsets] = []
    for start, end in offsets_of(document):
        words += pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
    starts, ends = [start for start, _ in words], [end for _, end in words]
    spans = (
        Span(bisect_left(starts, entity.start), bisect_right(ends, entity.end) - 1, entity.label)
        for entity in document.entities
    )
    return words, sorted(span for span in spans if span.first <= span.last)
