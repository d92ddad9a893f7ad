"""What the user says about the types to find. Both classes are hashable, so they can key caches."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class TypeDefinition:
    """One type. Its `name`, as the user wrote it, is the label of its entities.

    `description` and `examples` tell a model what is meant. Catalogue entries of one of the `kinds`
    have this type. Each of the `names`, and whatever matches `pattern`, always has it.
    """

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    pattern: str = ""

    @property
    def is_bare(self) -> bool:
        """Whether the user gave nothing but its name."""
        return not (self.description or self.examples or self.kinds or self.names or self.pattern)


@dataclass(frozen=True)
class TypeSet:
    """The types to find. With `keep`, so are the model's own. No name in `never` is an entity."""

    types: tuple[TypeDefinition, ...]
    keep: bool = False
    never: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.types)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Computed once, since a set may hold 100,000 names and is looked up for every batch."""
        return hash((self.types, self.keep, self.never))

    def __reduce__(self) -> tuple[type["TypeSet"], tuple[object, ...]]:
        """Strings hash differently in another process, so the cached hash stays behind."""
        return TypeSet, (self.types, self.keep, self.never)
