"""From the plain data of a types file to a `TypeSet`, with a place and remedy for each mistake."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from spanlore.text.words import name_key
from spanlore.typeset.definitions import TypeDefinition, TypeSet
from spanlore.typeset.patterns import compile_pattern

Place = tuple[str, ...]  # The keys that lead to a value, and then perhaps an item of its list.

MAX_TYPES = 200
MAX_LABEL = 100  # Characters, as are the next two.
MAX_DESCRIPTION = 1000
MAX_NAME = 200
MAX_ITEMS = {"examples": 100, "kinds": 1000, "names": 500_000, "never": 500_000}

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FILE_KEYS = [each.name for each in fields(TypeSet)]
_TYPE_KEYS = [each.name for each in fields(TypeDefinition)[1:]]


class Mistake(ValueError):
    """What is wrong, and the `place` by which a reader of a file finds its line."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def checked_types(data: Any) -> TypeSet:
    """`data` is a mapping with the keys of a types file. Raises `Mistake`."""
    for key, value in data.items():
        if key not in _FILE_KEYS:
            is_type = isinstance(value, Mapping) and _distance(str(key), "types") > 2
            name = key if str(key).isidentifier() else _shown(key)
            remedy = f"A type's table is written [types.{name[:MAX_LABEL]}]." if is_type else ""
            raise _unknown((), key, _FILE_KEYS, remedy)
    if not isinstance(keep := data.get("keep", False), bool):
        raise Mistake(("keep",), "'keep' must be true or false, without quotes.")
    never = _strings(data.get("never", ()), ("never",))
    types: dict[str, TypeDefinition] = {}
    for name, table in _tables(data.get("types", ())):
        definition = _definition(name, table)
        if (first := types.setdefault(label_key(name), definition)) is not definition:
            raise Mistake(("types", name), f"{name!r} repeats the type {first.name!r}. Keep one.")
    if not types and not keep:
        raise Mistake((), 'there is no type. Name some, as in "brand, colour" or [types.brand].')
    return TypeSet(tuple(types.values()), keep, never)


def label_key(label: str) -> str:
    """The form in which the names of types are compared: without case, spaces or underscores."""
    return name_key(label)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that the word is likeliest to be a typo of, if any is close."""
    best = process.extractOne(
        word.lower()[:MAX_LABEL],
        list(choices),
        scorer=OSA.normalized_similarity,
        processor=str.lower,
        score_cutoff=0.6,
    )
    return best[0] if best else None


def _tables(types: object) -> list[tuple[Any, Any]]:
    """Each type's name, with its description or its table."""
    if isinstance(types, str | bytes) or not isinstance(types, Collection):
        raise Mistake(("types",), "the types must be a list of names, or a table for each.")
    if len(types) > MAX_TYPES:
        raise Mistake(("types",), f"there are {len(types):,} types. Give at most {MAX_TYPES}.")
    return list(types.items()) if isinstance(types, Mapping) else [(name, {}) for name in types]


def _definition(name: object, table: object) -> TypeDefinition:
    label = _label(name)
    place = ("types", str(name))
    table = {"description": table or ""} if table is None or isinstance(table, str) else table
    if not isinstance(table, Mapping):
        if name in _FILE_KEYS:
            raise _too_low(place)
        raise Mistake(
            place,
            f"the type {label!r} needs a description or a table. A list goes under its key "
            "'names' or 'examples'.",
        )
    for key, value in table.items():
        if key in ("keep", "never"):
            raise _too_low((*place, key))
        if key not in _TYPE_KEYS:
            remedy = "A name with a dot needs quotes." if isinstance(value, Mapping) else ""
            raise _unknown(place, key, _TYPE_KEYS, remedy)
    description = _text(table.get("description", ""), (*place, "description"), MAX_DESCRIPTION)
    examples, kinds, names = (
        _strings(table.get(key, ()), (*place, key)) for key in ("examples", "kinds", "names")
    )
    pattern = _pattern(table.get("pattern", ""), (*place, "pattern"))
    return TypeDefinition(label, description.strip(), examples, kinds, names, pattern)


def _label(name: object) -> str:
    if not isinstance(name, str):
        raise Mistake(
            ("types",), f"{_shown(name)} is no name. Give each type's as text, or as [types.NAME]."
        )
    label, place = name.strip(), ("types", name)
    if len(label) > MAX_LABEL:
        raise Mistake(
            place,
            f"the name {_shown(label)} is over {MAX_LABEL} characters long. Part names by commas, "
            "and put longer text into a description.",
        )
    if not any(map(str.isalnum, label)) or _CONTROL.search(label):
        raise Mistake(place, f"{label!r} cannot name a type. Use letters, on one line.")
    if label.lower().endswith(".toml"):
        raise Mistake(place, f"{label!r} is a file among names. Give either names or one file.")
    if ";" in label:
        raise Mistake(place, f"{label!r} has a semicolon. Part the types by commas.")
    return label


def _pattern(value: object, place: Place) -> str:
    if pattern := _text(value, place, MAX_DESCRIPTION):
        try:
            compile_pattern(pattern)
        except ValueError as error:
            raise Mistake(place, f"the pattern of {place[1]!r} {error}") from None
    return pattern


def _text(value: object, place: Place, limit: int) -> str:
    if not isinstance(value, str):
        raise Mistake(place, f"{_called(place)} must be one text, in quotes.")
    if len(value) > limit:
        raise Mistake(place, f"{_called(place)} is over {limit:,} characters long. Shorten it.")
    return value


def _strings(value: object, place: Place) -> tuple[str, ...]:
    """A list's distinct items, in order."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Collection):
        raise Mistake(place, f'{_called(place)} must be a list, such as ["navy", "teal"].')
    if len(value) > (limit := MAX_ITEMS[place[-1]]):
        raise Mistake(place, f"{_called(place)} has {len(value):,} items. Give at most {limit:,}.")
    for item in value:
        if not isinstance(item, str):
            raise Mistake(
                place, f"{_shown(item)} in {_called(place)} is no text. Put it in quotes."
            )
        if len(item) > MAX_NAME:
            problem = f"is over {MAX_NAME} characters long. Shorten it."
        elif not name_key(item):
            problem = "has no letter, digit or symbol. Remove it."
        else:
            continue
        raise Mistake((*place, item[:1000]), f"{_shown(item)} in {_called(place)} {problem}")
    # A set has another order in each process, and the order decides ties.
    items = sorted(value) if isinstance(value, set | frozenset) else value
    return tuple(dict.fromkeys(item.strip() for item in items))


def _unknown(place: Place, key: object, valid: Sequence[str], remedy: str) -> Mistake:
    if not remedy and (close := nearest(str(key), valid)):
        remedy = f"Did you mean {close!r}?"
    owner = f"the type {place[-1]!r}" if place else "the top level"
    problem = f"{owner} has no key {_shown(key)}. {remedy}".rstrip()
    return Mistake((*place, str(key)[:1000]), f"{problem} Its keys are {', '.join(valid)}.")


def _too_low(place: Place) -> Mistake:
    return Mistake(place, f"{place[-1]!r} holds for all types. Move it above the first [table].")


def _distance(left: str, right: str) -> int:
    return OSA.distance(left.lower()[:MAX_LABEL], right)


def _called(place: Place) -> str:
    return f"{place[-1]!r}" + (f" of the type {place[1]!r}" if len(place) > 1 else "")


def _shown(value: object) -> str:
    return repr(value[:40] + "…" if isinstance(value, str) and len(value) > 40 else value)[:60]
