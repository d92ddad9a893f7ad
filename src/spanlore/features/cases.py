"""Case as a feature. An uncased encoder reads the words in lower case, and this beside them."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from spanlore.features.windows import Array, Window


class Case(IntEnum):
    """A text in only one case is `UNKNOWN` throughout. `TYPE` marks the name of a type."""

    UNKNOWN = 0
    LOWER = 1
    CAPITAL = 2
    UPPER = 3
    TYPE = 4


def word_cases(words: Sequence[str]) -> list[Case]:
    cases = list(map(_case, words))
    is_mixed = max(cases) > Case.LOWER and any(word.islower() for word in words)
    return cases if is_mixed else [Case.UNKNOWN] * len(words)


def _case(word: str) -> Case:
    if word == word.lower():
        return Case.LOWER
    return Case.UPPER if word.isupper() and len(word) > 1 else Case.CAPITAL


def piece_cases(window: Window) -> Array:
    """The case [pieces] of each piece's word."""
    cases = np.zeros(len(window.ids), dtype=np.int64)
    if (text := "".join(window.words)) != text.lower():
        bounds = window.bounds
        cases[bounds[0] : bounds[-1]] = np.repeat(word_cases(window.words), np.diff(bounds))
    return cases
