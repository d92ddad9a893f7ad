"""A text with its entities marked, as HTML that needs no style sheet."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING
from zlib import crc32

from spanlore.text.groups import group_of

if TYPE_CHECKING:
    from spanlore.text.document import Entity

_HUES = {"PER": 25, "MED": 350, "CW": 280, "GRP": 210, "LOC": 140, "PROD": 55}


def hue_of(label: str) -> int:
    """A label's colour, 0 to 359. The types of one group share it."""
    return _HUES.get(group_of(label), crc32(label.encode()) % 360)


def highlight(text: str, entities: Sequence["Entity"]) -> str:
    parts, position = [], 0
    for entity in sorted(entities, key=lambda entity: entity.start):
        notes = [] if entity.score is None else [f"score {entity.score:.2f}"]
        notes += [entity.entry.title] if entity.entry else []
        title = f' title="{escape(", ".join(notes))}"' if notes else ""
        parts.append(
            f"{escape(text[position : entity.start])}"
            f'<mark{title} style="background:hsl({hue_of(entity.label)} 85% 85%);color:#111;'
            f'padding:.15em .3em;border-radius:.3em">{escape(text[entity.start : entity.end])}'
            f'<bdi style="font-size:.7em;font-weight:600;margin-inline-start:.5em">'
            f"{escape(entity.label)}</bdi></mark>"
        )
        position = entity.end
    body = "".join(parts) + escape(text[position:])
    return f'<div dir="auto" style="line-height:2;white-space:pre-wrap">{body}</div>'
