"""Training and dev data, checked before any encoder loads."""

import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from spanlore.corpus.datasets import sample
from spanlore.errors import SpanloreError
from spanlore.features.inputs import ContextSettings, sentences_of
from spanlore.heads.head import SPAN_HEADS
from spanlore.runtime.manifest import KnowledgeFacts, Manifest
from spanlore.runtime.taggers import Knowledge
from spanlore.text.document import Document, Entity, check_entities, offsets_of, place_of
from spanlore.training.distant.records import MentionSet
from spanlore.training.partial_labels import UNKNOWN
from spanlore.training.recipe import Recipe

ANY_TYPE = "Entity"
_MAX_HELD_OUT = 2000
_MAX_WATCHED = 200  # Training texts that are scored where there is no dev set.


@dataclass(frozen=True)
class TrainingData:
    """`dev_spans` has the dev texts with the first stage's spans, for a second stage.

    `parent` has the checksums of the model that training goes on from, and `kept` is its manifest
    if it is to be kept. Unless it `has_dev`, `dev` is a sample of `train`. Unless dev `chooses` an
    epoch, the last is kept. `names` may stand in for entities of their labels.
    """

    train: Sequence[Document]
    dev: Sequence[Document]
    is_dev_held_out: bool
    labels: list[str]
    lowercase: bool
    languages: list[str]
    is_multilingual: bool
    knowledge: Knowledge | None = None
    dev_spans: Sequence[Document] = ()
    parent: str = ""
    mentions: MentionSet | None = None
    kept: Manifest | None = None
    has_dev: bool = True
    chooses: bool = True
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def dev_inputs(self) -> Sequence[Document]:
        return self.dev_spans or self.dev

    def untyped(self) -> "TrainingData":
        """With one label for all entities, which makes macro-F1 the unlabelled F1."""
        train, dev = (list(map(_untyped, part)) for part in (self.train, self.dev))
        return replace(self, train=train, dev=dev, labels=[ANY_TYPE])

    def context_settings(self, recipe: Recipe) -> ContextSettings:
        own = {"context", "context_pieces", "context_version", "paragraph_words", "aliases"}
        lang = self.languages[0] if len(self.languages) == 1 else None
        values = recipe.model_dump(include=own)
        return ContextSettings(**values, multilingual=self.is_multilingual, lang=lang)

    def knowledge_facts(self) -> KnowledgeFacts | None:
        if self.knowledge is None:
            return self.kept.knowledge if self.kept else None
        infos = [kb.info() for kb in self.knowledge.kbs]
        return KnowledgeFacts(
            entries=sum(info["entries"] for info in infos),
            bare_names=sum(info["bare_names"] for info in infos),
            sources=[source for info in infos for source in info["sources"]],
            revision=self._revision,
        )

    @property
    def _revision(self) -> str:
        return " ".join(kb.manifest.revision for kb in self.knowledge.kbs) if self.knowledge else ""

    def fingerprint(self) -> str:
        """A checksum of all that training sees. Moving or renaming a file leaves it the same."""
        checksum = hashlib.sha256(f"{len(self.train)}{self._revision}{self.parent}".encode())
        checksum.update(self.mentions.checksum.encode() if self.mentions else b"")
        for document in (*self.train, *self.dev, *self.dev_spans):
            entities = [(entity.start, entity.end, entity.label) for entity in document.entities]
            seen = document.text, document.word_offsets, document.lang, entities
            checksum.update(json.dumps(seen).encode())
        return checksum.hexdigest()


def prepare(
    train: Iterable[Document],
    dev: Iterable[Document] | None,
    recipe: Recipe,
    further_labels: Iterable[str] = (),
) -> TrainingData:
    """The model gets the labels of `train`, and the further ones."""
    train = _checked(train, "training", may_lack_entities=recipe.keep)
    is_dev_held_out = dev is None and _can_spare_dev(train, recipe)
    if is_dev_held_out:
        train, dev = hold_out(train, recipe.dev_share, recipe.seed)
    has_dev = dev is not None
    dev = sample(train, _MAX_WATCHED, recipe.seed) if dev is None else _checked(dev, "dev")
    found = {entity.label for document in train for entity in document.entities}
    labels = sorted(found.union(further_labels) - {UNKNOWN})
    if not recipe.allow_unseen_types and (unseen := unseen_types(labels, dev)):
        raise SpanloreError(
            f"{unseen[0]} Correct it, add examples, or go on with --set allow_unseen_types=true."
        )
    lowercase = is_lower_case(train) if recipe.lowercase == "auto" else recipe.lowercase
    languages = sorted({document.lang for document in train if document.lang})
    is_multilingual = len(languages) > 1 if recipe.multilingual == "auto" else recipe.multilingual
    return TrainingData(
        *(train, dev, is_dev_held_out, labels, lowercase, languages, is_multilingual),
        has_dev=has_dev,
        chooses=has_dev and len(dev) >= recipe.min_dev,
    )


def _can_spare_dev(documents: Sequence[Document], recipe: Recipe) -> bool:
    """A correction that is held out is not learnt, and a few texts choose an epoch by chance."""
    wanted = min(round(recipe.dev_share * len({each.text for each in documents})), _MAX_HELD_OUT)
    return bool(recipe.dev_share) and not recipe.keep and wanted >= recipe.min_dev


def unseen_types(labels: Iterable[str], dev: Iterable[Document]) -> list[str]:
    """A message for each type in `dev` that is not among the labels, at its first place."""
    known, messages = {*labels, UNKNOWN}, []
    for document in dev:
        for entity in document.entities:
            if entity.label not in known:
                known.add(entity.label)
                messages.append(
                    f"{place_of(document, entity)}: the type {entity.label} is not in the "
                    "training data."
                )
    return messages


def is_lower_case(documents: Sequence[Document]) -> bool:
    """Whether at most one text in a hundred has a capital, too few to learn from."""
    return 100 * sum(each.text != each.text.lower() for each in documents) <= len(documents)


def hold_out(
    documents: Sequence[Document], share: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """Split off a random dev set. Copies of a text stay together, and training keeps every type."""
    texts: dict[str, Counter[str]] = {}
    for document in documents:
        texts.setdefault(document.text, Counter()).update(each.label for each in document.entities)
    remaining = Counter(entity.label for document in documents for entity in document.entities)
    wanted = min(max(round(share * len(texts)), 1), _MAX_HELD_OUT)
    held: set[str] = set()
    has_entity = False
    for text in random.Random(seed).sample(list(texts), len(texts)):
        labels = texts[text]
        is_needed = len(held) < wanted or (labels and not has_entity)
        if is_needed and all(remaining[label] > count for label, count in labels.items()):
            remaining.subtract(labels)
            held.add(text)
            has_entity = has_entity or bool(labels)
    if not has_entity:
        raise SpanloreError(
            "There are too few sentences to hold some out for dev. Add more, or give --dev."
        )
    return (
        [document for document in documents if document.text not in held],
        [document for document in documents if document.text in held],
    )


def file_names(documents: Iterable[Document]) -> list[str]:
    """The files that the documents came from, without their folders."""
    sources = {document.origin.source for document in documents if document.origin}
    return sorted(Path(source).name for source in sources)


def _untyped(document: Document) -> Document:
    return replace(document, entities=[replace(each, label=ANY_TYPE) for each in document.entities])


def _checked(
    documents: Iterable[Document], role: str, *, may_lack_entities: bool = False
) -> list[Document]:
    checked = list(documents)
    for document in checked:
        if not isinstance(document, Document):
            raise TypeError(f"The {role} data must be Documents, such as spanlore.read gives.")
        check_entities(document)
    if not any(each.entities or (may_lack_entities and each.words) for each in checked):
        names = ", ".join(file_names(checked)) or "it"
        raise SpanloreError(f"The {role} data has no entities. Check that {names} is labelled.")
    return checked


@dataclass(frozen=True)
class Unreachable:
    """The entities that are out of reach for one reason, and the first of them."""

    reason: str
    count: int
    example: str
    place: str

    def __str__(self) -> str:
        return f"{self.place}: {self.example!r} {self.reason} Entities like it: {self.count}."


def out_of_reach(documents: Iterable[Document], recipe: Recipe) -> list[Unreachable]:
    found = defaultdict(list)
    for document in documents:
        for reason, entity in _reasons(document, recipe):
            found[reason].append((document, entity))
    return [
        Unreachable(reason, len(cases), cases[0][1].text[:80], place_of(*cases[0]))
        for reason, cases in found.items()
    ]


def _reasons(document: Document, recipe: Recipe) -> Iterator[tuple[str, Entity]]:
    words = offsets_of(document)
    firsts = {start: at for at, (start, _) in enumerate(words)}
    lasts = {end: at for at, (_, end) in enumerate(words)}
    breaks = {sentence.start for sentence in sentences_of(document, words)}
    for entity in (each for each in document.entities if each.label != UNKNOWN):
        first, last = firsts.get(entity.start), lasts.get(entity.end)
        if first is None or last is None:
            yield "does not start and end on the edges of words. Check its offsets.", entity
        elif recipe.head in SPAN_HEADS and last - first >= recipe.max_width:
            yield f"has over {recipe.max_width} words. Raise max_width to reach it.", entity
        elif last - first >= recipe.window - 2 * recipe.special_tokens:
            yield f"is longer than a window of {recipe.window}. Raise window to reach it.", entity
        elif not breaks.isdisjoint(range(first + 1, last + 1)):
            yield (
                "runs over the end of a sentence. Give the text as words to keep it whole.",
                entity,
            )
