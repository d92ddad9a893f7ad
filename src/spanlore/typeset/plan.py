"""How one model finds a set of types, and its answer joined with those of rules and catalogues."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spanlore.features.inputs import cut_sentences, visible_words
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.document import Document, Entity, Span, entities_of, words_and_spans
from spanlore.text.groups import group_of, has_groups
from spanlore.text.words import Offsets
from spanlore.typeset.checking import label_key
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.exact import EXACT_TYPES, find_exact
from spanlore.typeset.matching import find_matches
from spanlore.typeset.precedence import (
    Stretches,
    beside_model,
    longest_first,
    merged,
    resolve,
    stretches_of,
)
from spanlore.typeset.rules import Rules


class Plan:
    """A `TypeSet` compiled for a model with these labels. Threads may share it.

    A model that types `by_name` is given `open_types`, and answers with the user's labels and the
    catalogues' matches. Any other model's labels are `renamed`, and the matches are added here.
    """

    def __init__(self, types: TypeSet, labels: Sequence[str], *, by_name: bool = False) -> None:
        self.types, self.by_name, self.rules = types, by_name, Rules(types)
        bare = (each.name for each in types.types if each.is_bare)
        self.exact = {key: name for name in bare if (key := label_key(name)) in EXACT_TYPES}
        others = tuple(each for each in types.types if each.name not in self.exact.values())
        self.open_types = replace(types, types=others)
        self.renamed = {} if by_name else _renamed(types, labels)
        is_taken = {*self.renamed, *types.labels}.__contains__
        self.kept = tuple(label for label in labels if types.keep and not is_taken(label))

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label that an entity may get."""
        return (*self.types.labels, *self.kept)

    @property
    def needs_model(self) -> bool:
        return bool(self.kept or (self.open_types.types if self.by_name else self.renamed))

    def relabelled(self, entities: Sequence[Entity]) -> Iterator[Entity]:
        """The model's entities that were asked for. A group's score is the sum over its types."""
        if self.by_name:
            yield from (replace(each, source=each.source or "model") for each in entities)
            return
        shown = {label: label for label in self.kept} | self.renamed
        for entity in (each for each in entities if each.label in shown):
            sums: dict[str, float] = {}
            for other, score in entity.alternatives:
                if other in shown:
                    sums[shown[other]] = sums.get(shown[other], 0) + score
            label = shown[entity.label]
            more = sums.pop(label, 0)
            yield replace(
                entity,
                label=label,
                score=entity.score and min(entity.score + more, 1.0),
                alternatives=tuple(sorted(sums.items(), key=lambda each: -each[1])),
                source="model",
            )


def _renamed(types: TypeSet, labels: Sequence[str]) -> dict[str, str]:
    """From a model's label to the user's type that is named after it, or else after its group."""
    asked, is_grouped = {label_key(name): name for name in types.labels}, has_groups(set(labels))
    renamed = {}
    for label in labels:
        group = group_of(label) if is_grouped else label
        if name := asked.get(label_key(label)) or asked.get(label_key(group)):
            renamed[label] = name
    return renamed


@dataclass(frozen=True)
class Query:
    """What a caller asks for. `today` and `region` settle the values of exact types."""

    plan: Plan
    today: datetime.date | None = None
    region: str | None = None

    def answer(self, tagged: Document, kbs: Sequence[KnowledgeBase]) -> Document:
        """The document, which holds the model's entities, with those that take precedence."""
        plan, text, words = self.plan, tagged.text, visible_words(tagged)
        names, never, entries = self._in_sentences(tagged, words, kbs)
        barred = stretches_of(entities_of(text, words, never))

        def allowed(entities: Sequence[Entity]) -> list[Entity]:
            return [each for each in entities if not barred.hold(each.start, each.end)]

        ruled = entities_of(text, words, [*names, *plan.rules.find_patterns(text, words)])
        found = [*entities_of(text, words, entries), *plan.relabelled(tagged.entities)]
        linked = allowed([each for each in found if each.source == "entry"])
        guessed = allowed([each for each in found if each.source != "entry"])
        in_entries = stretches_of(linked)  # The film "28 Days Later" holds no duration.
        exact = [e for e in allowed(self.exact_in(tagged)) if not in_entries.hold(e.start, e.end)]
        entities = merged(longest_first(allowed(ruled)), exact, linked, guessed)
        return replace(tagged, entities=entities)

    def exact_in(self, document: Document) -> list[Entity]:
        """The dates, amounts and addresses that were asked for."""
        labels, lang = self.plan.exact, document.lang
        found = find_exact(document.text, labels, lang=lang, today=self.today, region=self.region)
        return [replace(each, label=labels[each.label]) for each in found]

    def _in_sentences(
        self, document: Document, words: Sequence[Offsets], kbs: Sequence[KnowledgeBase]
    ) -> tuple[list[Span], list[Span], list[Span]]:
        """The spans of `names`, of `never` and of entries. None reaches over a sentence's end."""
        plan = self.plan
        kbs = [] if plan.by_name else [kb for kb in kbs if kb.catalogue]
        names: list[Span] = []
        never: list[Span] = []
        entries: list[Span] = []
        if not (kbs or plan.rules.has_names):
            return names, never, entries
        guessed, known = tuple(plan.relabelled(document.entities)), set(plan.renamed.values())
        _, guesses = words_and_spans(Document(document.text, guessed, word_offsets=words))
        for start, sentence in cut_sentences(document, words, guesses).items():
            listed, barred = plan.rules.find_names(sentence.words)
            # A barred match must not push aside another one that it overlaps.
            is_barred = Stretches((span.first, span.last + 1) for span in barred).hold
            matches = find_matches(sentence.words, kbs, plan.types, sentence.lang)
            matches = [each for each in matches if not is_barred(each.first, each.last + 1)]
            resolved = resolve(beside_model(matches, sentence.spans, known))
            for found, own in ((names, listed), (never, barred), (entries, resolved)):
                found += [span.shifted(start) for span in own]
        return names, never, entries
