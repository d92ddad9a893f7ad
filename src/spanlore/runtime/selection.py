"""Which entities a caller wants, and under which labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.text.document import Document, Entity
from spanlore.text.groups import group_of, has_groups
from spanlore.typeset.checking import label_key
from spanlore.typeset.plan import Query

_MIN_SHOWN = 0.005


class Selection:
    """A filter for the documents that a model with these `labels` has tagged.

    With a `query`, the user's types keep their names, and `coarse` groups only the model's own.
    """

    def __init__(
        self,
        labels: Sequence[str],
        coarse: bool,
        threshold: float,
        only: Iterable[str] | None,
        other_entries: int = 0,
        query: Query | None = None,
    ) -> None:
        is_grouped = has_groups(set(labels))
        own, asked = (query.plan.kept, query.plan.types.labels) if query else (labels, ())
        if coarse and own and not is_grouped:
            raise SpanloreError(
                "Coarse groups are defined for MultiCoNER's types, and this model has others. "
                "Leave out --coarse."
            )
        if not 0 <= threshold <= 1:
            raise SpanloreError(f"The threshold is {threshold}. Give one from 0 to 1.")
        if other_entries < 0:
            raise SpanloreError(f"{other_entries} other entries cannot be shown. Give 0 or more.")
        groups = {label: group_of(label) for label in own} if is_grouped else {}
        self._wanted = {*asked, *own} if only is None else _named(only, asked, own, groups)
        self._groups = groups if coarse else {}
        self._threshold, self._other_entries = threshold, other_entries

    def __call__(self, document: Document) -> Document:
        shown = (self._as_shown(each) for each in document.entities if each.label in self._wanted)
        entities = tuple(each for each in shown if (each.score or 0) >= self._threshold)
        return replace(document, entities=entities) if document.entities else document

    def _as_shown(self, entity: Entity) -> Entity:
        """With its three best runners-up. A group's score is the sum of those of its types."""
        group, score, entry = self._groups.get(entity.label), entity.score, entity.entry
        if group and score is not None:
            score += sum(each for other, each in entity.alternatives if group_of(other) == group)
            score = min(score, 1.0)
        if entry and len(entry.others) > self._other_entries:
            entry = entry._replace(others=entry.others[: self._other_entries])
        others = tuple(each for each in entity.alternatives[:3] if each[1] > _MIN_SHOWN)
        if not group and others == entity.alternatives and entry is entity.entry:
            return entity
        label = group or entity.label
        return replace(entity, label=label, score=score, alternatives=others, entry=entry)


def _named(
    only: Iterable[str], asked: Sequence[str], own: Sequence[str], groups: dict[str, str]
) -> set[str]:
    """A group's name stands for its types. The user's types may be named in any case."""
    types, by_key = set(), {label_key(label): label for label in asked}
    for name in [only] if isinstance(only, str) else only:
        found = [each for each in own if name in (each, groups.get(each))]
        found += [by_key[key]] if (key := label_key(name)) in by_key else []
        if not found:
            owner = "The types asked for have" if asked else "The model has"
            choices = ", ".join([*asked, *own])
            raise SpanloreError(f"{owner} no type {name!r}. Choose from {choices}.")
        types.update(found)
    return types
