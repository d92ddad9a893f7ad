"""What `teach` refuses before it trains: too few texts or matches, and labels of other types."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.document import Document, Entity, place_of
from spanlore.training.teaching.labelling import is_junk
from spanlore.typeset.checking import label_key
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.kinds import kinds_of, stored_kinds

_MIN_TEXTS = 20
_MIN_MATCHED, _MIN_SHARE = 10, 0.02
_LISTED_KINDS = 10


def check_enough(texts: Sequence[Document]) -> None:
    if len(texts) < _MIN_TEXTS:
        raise SpanloreError(
            f"{len(texts)} different texts are too few to learn from. Give at least {_MIN_TEXTS}, "
            "and better thousands, or use 'tag --types', which needs none."
        )


def is_match(entity: Entity) -> bool:
    """Whether one of the user's names, patterns or entries stands behind it."""
    return entity.source in ("rule", "pattern", "entry") and not is_junk(entity)


def check_matched(
    tagged: Sequence[Document], types: TypeSet, kbs: Sequence[KnowledgeBase], labelled: int
) -> None:
    """Without matches or `labelled` examples, a model could only repeat the base's guesses."""
    matched = sum(any(map(is_match, each.entities)) for each in tagged)
    if labelled < _MIN_MATCHED and matched < max(_MIN_MATCHED, _MIN_SHARE * len(tagged)):
        raise SpanloreError(
            f"Rules and catalogues match only {matched:,} of {len(tagged):,} texts, which is too "
            f"little to learn from. {_cause(tagged, types, kbs)}"
        )


def _cause(tagged: Sequence[Document], types: TypeSet, kbs: Sequence[KnowledgeBase]) -> str:
    catalogues = [kb for kb in kbs if kb.catalogue]
    kinds = [kind for each in types.types for kind in kinds_of(each)]
    if catalogues and not any(stored_kinds(kb, kinds) for kb in catalogues):
        stored = sorted({kind[:40] for kb in catalogues for kind in kb.census.kinds})
        return (
            "No type stands for a kind that the catalogue has. List some of its kinds under "
            f"'kinds' in the types file. It has: {', '.join(stored[:_LISTED_KINDS]) or 'none'}."
        )
    if not catalogues and not any(each.names or each.pattern for each in types.types):
        return (
            "No type has 'names' or a 'pattern', and there is no catalogue. Add some to the types "
            "file, give a catalogue with --kb, or give --labelled examples."
        )
    return (
        f"The names seldom occur in texts such as {tagged[0].text[:60]!r}. Check that these are "
        "the right texts and column, in the language of the names."
    )


def with_labels_of(types: TypeSet, documents: Iterable[Document]) -> list[Document]:
    """Labelled documents, with each label spelt as its type is."""
    spelt = {label_key(label): label for label in types.labels}

    def renamed(document: Document, entity: Entity) -> Entity:
        if not (label := spelt.get(label_key(entity.label))) and not types.keep:
            raise SpanloreError(
                f"{place_of(document, entity)}: {entity.label} is none of the types. Correct it, "
                "or add it to them."
            )
        return replace(entity, label=label or entity.label)

    return [replace(d, entities=[renamed(d, each) for each in d.entities]) for d in documents]
