"""The rules that always hold: `names`, `pattern` and `never`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from spanlore.text.document import Span
from spanlore.text.words import Offsets, spelling, without_marks
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.patterns import EncodedText, compile_pattern
from spanlore.typeset.wording import breaks_name

_NEVER = ""  # The label of a name under `never`. No type has it.


class Rules:
    """A `TypeSet`'s rules, compiled. A look-up costs the same however many names there are.

    `conflicts` has each name that is listed twice, with the label that holds and the other one.
    """

    def __init__(self, types: TypeSet) -> None:
        self._names: dict[str, tuple[str, str]] = {}  # From a spelling to its label and name.
        self._prefixes: set[str] = set()
        self.conflicts: list[tuple[str, str, str]] = []
        self._add(types.never, _NEVER)
        for definition in types.types:
            self._add(definition.names, definition.name)
        self._patterns = [
            (each.name, compile_pattern(each.pattern)) for each in types.types if each.pattern
        ]

    def _add(self, names: Iterable[str], label: str) -> None:
        for name in names:
            spelt = spelling(without_marks(name))
            if (first := self._names.setdefault(spelt, (label, name))[0]) != label:
                self.conflicts.append((name, first or "never", label))
            self._prefixes.update(accumulate(spelt.split()[:-1], "{} {}".format))

    @property
    def has_names(self) -> bool:
        return bool(self._names)

    @property
    def pattern_size(self) -> int:
        """The instructions of all patterns. At worst, each of them is run for each byte of text."""
        return sum(pattern.programsize for _, pattern in self._patterns)

    def find_names(self, words: Sequence[str]) -> tuple[list[Span], list[Span]]:
        """A sentence's listed names, overlapping ones too: those of types, and those of `never`."""
        found = list(self._listed(words))
        return [s for s in found if s.label != _NEVER], [s for s in found if s.label == _NEVER]

    def _listed(self, words: Sequence[str]) -> Iterator[Span]:
        spelt = [
            (at, own) for at, word in enumerate(words) if (own := spelling(without_marks(word)))
        ]
        for start, (first, _) in enumerate(spelt):
            prefix = ""
            for stop in range(start, len(spelt)):
                last, word = spelt[stop]
                prefix = f"{prefix} {word}" if prefix else word
                listed = self._names.get(prefix)
                if listed and not breaks_name(words[first : last + 1], listed[1]):
                    yield Span(first, last, listed[0], 1.0, source="rule")
                if prefix not in self._prefixes:
                    break

    def find_patterns(self, text: str, words: Sequence[Offsets]) -> list[Span]:
        """A text's matches, in the order of the types. Those of different types may overlap."""
        if not self._patterns:
            return []
        encoded = EncodedText(text, words)
        return [
            Span(first, last, label, 1.0, source="pattern")
            for label, pattern in self._patterns
            for first, last in encoded.matches(pattern)
        ]
