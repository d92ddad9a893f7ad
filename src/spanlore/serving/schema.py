"""What the service takes and gives. The OpenAPI schema is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

MAX_BODY = 1_000_000  # Bytes.
MAX_TEXTS = 1_000
MAX_TEXT = 20_000  # Characters.
MAX_PATTERNS = 10  # In the types of one request.
MAX_PATTERN_WORK = 20_000_000  # The size of a request's patterns, times its characters of text.
MAX_DESCRIPTION = 600  # Characters of an entry's text in an answer.


class TagRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    texts: list[Annotated[str, Field(max_length=MAX_TEXT)]] = Field(
        max_length=MAX_TEXTS, fail_fast=True, examples=[["hey jude by the beatles"]]
    )
    lang: str | None = Field(
        default=None, max_length=40, description="A language's code, or `auto` for each text's own."
    )
    types: Any = Field(
        default=None,
        description="The types to find, in place of the server's: names in a list or parted by "
        "commas, an object of descriptions or tables, or a types file's contents as an object.",
        examples=[["brand", "colour"]],
    )
    today: str | None = Field(
        default=None, max_length=40, description="YYYY-MM-DD, from which relative dates count."
    )
    region: str | None = Field(
        default=None, max_length=40, description="A country's code, for dates, money and phones."
    )
    coarse: bool = Field(default=False, description="Give the six groups, not types.")
    threshold: float = Field(default=0, ge=0, le=1, description="Leave out lower scores.")
    only: list[Annotated[str, Field(max_length=200)]] | None = Field(
        default=None, fail_fast=True, description="Give these types or groups alone."
    )
    other_entries: int = Field(default=0, ge=0, description="Add so many of an entry's runners-up.")
    knowledge: bool = Field(default=True, description="Use the server's knowledge base, if any.")
    explain: bool = Field(
        default=False, description="Add each entity's alternatives, and its entry's kind and text."
    )
    html: bool = Field(default=False, description="Add each text as HTML, with entities marked.")


class Entry(BaseModel):
    id: str
    title: str
    lang: str
    kind: str = Field(default="", description="What it is, in a few words. Where known.")
    wikidata: str = Field(default="", description="The id of its Wikidata item. Where known.")
    score: float = Field(default=0, description="The chance that it is the right one. Where known.")
    others: list["Entry"] = Field(default=[], description="With `other_entries`.")
    text: str = Field(default="", description="With `explain`.")


class Alternative(BaseModel):
    label: str
    score: float


class Entity(BaseModel):
    start: int = Field(description="In Unicode code points.")
    end: int = Field(description="Exclusive.")
    text: str
    label: str
    score: float
    entry: Entry | None = Field(default=None, description="With a knowledge base.")
    source: str = Field(default="", description="With types: rule, pattern, entry or model.")
    value: Any = Field(default=None, description="The normalised value of an exact type.")
    alternatives: list[Alternative] = Field(default=[], description="With `explain`.")


class Document(BaseModel):
    id: str = Field(description="The text's position, from 1.")
    text: str
    entities: list[Entity]
    lang: str = Field(default="", description="With `lang`: the one given or detected.")
    html: str = Field(default="", description="With `html`.")


class TagResponse(BaseModel):
    documents: list[Document]


class Label(BaseModel):
    name: str
    hue: int = Field(description="Its colour on the page.")


class KnowledgeInfo(BaseModel):
    entries: int
    is_needed: bool = Field(description="Whether the model cannot tag without it.")


class Info(BaseModel):
    version: str
    labels: list[Label]
    knowledge: KnowledgeInfo | None
    limits: dict[str, int]


class Problem(BaseModel):
    detail: str
