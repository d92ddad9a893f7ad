"""Spans as annotation tools write them, turned into entities that point into the text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from spanlore.corpus.links import read_link, says_no_entry
from spanlore.corpus.tags import trimmed
from spanlore.text.document import Entity, Span, entities_of
from spanlore.text.words import Offsets, split_words

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SOURCES = ("rule", "pattern", "entry", "model")

Counting = Callable[[int], int]  # From a tool's offset to ours, or to -1 inside a character.


class _Given(NamedTuple):
    """A span before its offsets are checked. `fields` is its whole object, if it was one."""

    start: int
    end: int
    label: str
    fields: Mapping[str, Any]


def is_span_list(value: object) -> bool:
    """Whether this looks like a list of labelled spans, even if they then cannot be read."""
    match value:
        case [[int() | float(), int() | float(), str()], *_]:
            return True
        case [dict(first), *_]:
            has_start = "start" in first or "start_offset" in first
            return has_start and any(key in first for key in ("label", "labels", "type"))
    return False


def from_offsets(spans: Iterable[Any], text: str, *, expect_utf16: bool = False) -> list[Entity]:
    """Entities in order, each once. Raises `ValueError` with a message for the user.

    Tools that run in a browser count an emoji as two characters. Where a span does not quote its
    text, the counting that fits the words wins, and `expect_utf16` breaks a tie.
    """
    given = list(map(_parse, spans))
    countings = _countings(text) if given else []
    best = countings[0] if countings else int
    if len(countings) > 1 and not all("start" in s.fields and "label" in s.fields for s in given):
        edges = {edge for word in split_words(text) for edge in word}
        best = min(
            reversed(countings) if expect_utf16 else countings,
            key=lambda at: sum(_misfit(text, edges, at(s.start), at(s.end)) for s in given),
        )
    return _distinct(_entity(span, text, _offsets(span, text, best, countings)) for span in given)


def from_word_numbers(spans: Iterable[Any], text: str, words: Sequence[Offsets]) -> list[Entity]:
    """Entities from GLiNER's spans, which give their first and last word, counted from 0."""
    given = list(map(_parse, spans))
    for first, last, label, _ in given:
        if not 0 <= first <= last < len(words):
            raise ValueError(
                f"the {label} span {first}-{last} does not lie within its {len(words)} words. "
                "Give its first and its last word, counted from 0."
            )
    return _distinct(entities_of(text, words, (Span(*span[:3]) for span in given)))


def _parse(span: Any) -> _Given:
    """Read a span in any of the known shapes."""
    match span:
        case (
            [start, end, label]
            | {"start": start, "end": end, "label": label}
            | {"start": start, "end": end, "labels": [label]}
            | {"start_offset": start, "end_offset": end, "label": label}
        ) if _is_whole(start) and _is_whole(end):
            if isinstance(label, str) and trimmed(label):
                fields = span if isinstance(span, Mapping) else {}
                return _Given(int(start), int(end), trimmed(label), fields)
            if isinstance(label, int):
                raise ValueError(
                    f"the span {start}-{end} has the number {label} for a label. Export the "
                    "labels by name."
                )
    raise ValueError(f"{str(span)[:80]} is no span. Give two integers and one label.")


def _is_whole(offset: object) -> bool:
    """A column with a missing value in it turns 11 into 11.0 on its way through pandas."""
    return isinstance(offset, int) or (isinstance(offset, float) and offset.is_integer())


def _countings(text: str) -> list[Counting]:
    """The ways in which a tool may have counted: code points, and UTF-16 units if they differ."""
    matches = _ASTRAL.finditer(text)
    middles = [match.start() + before for match, before in zip(matches, count(1))]

    def utf16(offset: int) -> int:
        before = bisect_left(middles, offset)
        return -1 if middles[before : before + 1] == [offset] else offset - before

    return [int, utf16] if middles else [int]


def _misfit(text: str, word_edges: set[int], start: int, end: int) -> int:
    """How unlikely it is that someone marked this stretch: 0 if it is whole words."""
    if not _is_inside(text, start, end):
        return 100
    first, last = _without_spaces(text, start, end)
    return 2 * len({first, last} - word_edges) + (first != start) + (last != end)


def _offsets(span: _Given, text: str, best: Counting, countings: Sequence[Counting]) -> Offsets:
    """The span's offsets in code points. If it quotes its text, they must give that text."""
    if not isinstance(quoted := span.fields.get("text"), str):
        return best(span.start), best(span.end)
    for counting in countings:
        start, end = counting(span.start), counting(span.end)
        name = text[start:end].strip()
        if _is_inside(text, start, end) and quoted.strip() in (name, name.replace("\n", "\\n")):
            return start, end
    if not _is_inside(text, span.start, span.end):
        return span.start, span.end
    raise ValueError(
        f"the span {span.start}-{span.end} says {quoted!r}, but the text there is "
        f"{text[span.start : span.end]!r}. Correct its offsets."
    )


def _entity(span: _Given, text: str, offsets: Offsets) -> Entity:
    if not _is_inside(text, *offsets):
        raise ValueError(
            f"the {span.label} span {span.start}-{span.end} is empty or does not lie within its "
            f"text of {len(text)} characters. Correct its offsets."
        )
    start, end = _without_spaces(text, *offsets)
    score = span.fields["score"] if type(span.fields.get("score")) is float else None
    entry = read_link(span.fields.get("entry"))
    is_known = bool(entry) or ("entry" in span.fields and says_no_entry(span.fields["entry"]))
    # Other tools have keys of these names too, with other meanings.
    source = span.fields["source"] if span.fields.get("source") in _SOURCES else ""
    return Entity(
        *(start, end, text[start:end], span.label, score),
        entry=entry,
        is_looked_up=is_known,
        source=source,
        value=span.fields.get("value") if source else None,
    )


def _is_inside(text: str, start: int, end: int) -> bool:
    return 0 <= start < end <= len(text) and not text[start:end].isspace()


def _without_spaces(text: str, start: int, end: int) -> Offsets:
    """A drag of the mouse often takes a space along."""
    marked = text[start:end]
    return end - len(marked.lstrip()), start + len(marked.rstrip())


def _distinct(entities: Iterable[Entity]) -> list[Entity]:
    """A second click or a second annotator repeats a span, which still is one entity."""
    first: dict[tuple[int, int, str], Entity] = {}
    for entity in entities:
        first.setdefault((entity.start, entity.end, entity.label), entity)
    return sorted(first.values(), key=lambda entity: entity.start)
