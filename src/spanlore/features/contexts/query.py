"""What a context is retrieved for."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

ContextName = Literal[
    "none", "vectors", "titles", "links", "combined", "paragraphs", "infobox", "passages"
]
NOT_PASTED = ("none", "vectors")
Edges = tuple[int, int]


class ContextSettings(BaseModel):
    """`lang` is the language of text that names none: the one that the member was trained on."""

    model_config = ConfigDict(frozen=True)

    context: ContextName = "none"
    context_pieces: int = Field(default=512, ge=1)
    paragraph_words: int = Field(default=50, ge=1)
    aliases: bool = False
    multilingual: bool = False
    lang: str | None = None


class Query(NamedTuple):
    """`spans` has the first and last word of each span, or is `None` before there are any."""

    words: tuple[str, ...]
    lang: str | None
    spans: tuple[Edges, ...] | None
    settings: ContextSettings
