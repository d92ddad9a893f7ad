"""What the user should know before tagging: types that nothing can find, and doubtful rules."""

from collections.abc import Iterator, Sequence
from itertools import islice

from spanlore.errors import SpanloreError
from spanlore.knowledge.census import MAX_ROWS
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.groups import group_of, has_groups
from spanlore.typeset.checking import nearest
from spanlore.typeset.definitions import TypeDefinition
from spanlore.typeset.exact import EXACT_TYPES
from spanlore.typeset.kinds import kinds_of, stored_kinds
from spanlore.typeset.plan import Plan

_MAX_CONFLICTS = 5  # More are counted and not listed.
_MAX_COMPARED = 2000  # Of a catalogue's kinds, to find one that a mistyped kind is close to.


def check_findable(plan: Plan, labels: Sequence[str], kbs: Sequence[KnowledgeBase]) -> None:
    """Refuse a type that neither a rule, a catalogue nor the model with these labels can find."""
    for definition in _left_to_catalogues(plan):
        if not all(kb.census.is_complete for kb in kbs):
            return
        if not any(stored_kinds(kb, kinds_of(definition)) for kb in kbs):
            groups = map(group_of, labels) if has_groups(set(labels)) else ()
            close = nearest(definition.name, [*_kinds(kbs), *labels, *groups, *sorted(EXACT_TYPES)])
            raise SpanloreError(
                f"Nothing can find the type {definition.name!r}: this model knows only its own "
                f"types, and no catalogue's entry has that kind.{_hint(close)} Give it 'names' or "
                "a 'pattern' in a types file, give --kb a catalogue that has it, or use one of the "
                f"model's types: {', '.join(labels)[:600]}."
            )


def warnings(plan: Plan, kbs: Sequence[KnowledgeBase]) -> Iterator[str]:
    """A message for each name under two types, and for each kind that no entry has."""
    conflicts = plan.rules.conflicts
    for name, first, second in conflicts[:_MAX_CONFLICTS]:
        yield f"The name {name!r} is under both {first!r} and {second!r}. {first!r} holds."
    if len(conflicts) > _MAX_CONFLICTS:
        yield f"{len(conflicts) - _MAX_CONFLICTS:,} more names are listed twice."
    dependent = set(_left_to_catalogues(plan))
    for definition in plan.types.types:
        kinds = kinds_of(definition) if definition in dependent else definition.kinds
        for kind in kinds:
            if not any(stored_kinds(kb, [kind]) for kb in kbs):
                yield _missing_kind(kind, definition.name, kbs)


def _left_to_catalogues(plan: Plan) -> list[TypeDefinition]:
    """The types that only their entries can find."""
    if plan.by_name:
        return []
    known = set(plan.renamed.values())
    return [t for t in plan.open_types.types if not (t.names or t.pattern or t.name in known)]


def _missing_kind(kind: str, label: str, kbs: Sequence[KnowledgeBase]) -> str:
    start = f"No entry has the kind {kind!r}, which the type {label!r} stands for"
    if not any(kb.catalogue for kb in kbs):
        return f"{start}. Give a catalogue with --kb."
    is_sampled = not all(kb.census.is_complete for kb in kbs)
    among = f", among the {MAX_ROWS:,} or fewer that were sampled" if is_sampled else ""
    return f"{start}{among}.{_hint(nearest(kind, _kinds(kbs)))}"


def _kinds(kbs: Sequence[KnowledgeBase]) -> list[str]:
    return [kind[:100] for kb in kbs for kind in islice(kb.census.kinds, _MAX_COMPARED)]


def _hint(close: str | None) -> str:
    return f" Did you mean {close!r}?" if close else ""
