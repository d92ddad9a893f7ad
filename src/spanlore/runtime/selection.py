"""Which of a model's entities the caller wants, and under which labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.text.document import Document
from spanlore.text.groups import group_of, has_groups


class Selection:
    def __init__(
        self, labels: Sequence[str], coarse: bool, threshold: float, only: Iterable[str] | None
    ) -> None:
        if coarse and not has_groups(set(labels)):
            raise SpanloreError(
                "Coarse groups are defined for MultiCoNER's types, and this model has others. "
                "Leave out --coarse."
            )
        if not 0 <= threshold <= 1:
            raise SpanloreError(f"The threshold is {threshold}. Give one from 0 to 1.")
        wanted = labels if only is None else _types(labels, only)
        self._shown = {label: group_of(label) if coarse else label for label in wanted}
        self._threshold = threshold
        self._keeps_all = not coarse and not threshold and only is None

    def __call__(self, document: Document) -> Document:
        if self._keeps_all:
            return document
        entities = tuple(
            replace(entity, label=self._shown[entity.label])
            for entity in document.entities
            if entity.label in self._shown and (entity.score or 0) >= self._threshold
        )
        return replace(document, entities=entities)


def _types(labels: Sequence[str], only: Iterable[str]) -> list[str]:
    """A group's name stands for its types."""
    is_grouped, types = has_groups(set(labels)), []
    for name in [only] if isinstance(only, str) else only:
        found = [each for each in labels if name == each or (is_grouped and name == group_of(each))]
        if not found:
            raise SpanloreError(f"The model has no type {name!r}. Choose from {', '.join(labels)}.")
        types += found
    return types
