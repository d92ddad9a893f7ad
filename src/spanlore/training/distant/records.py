"""The file of mentions: JSON Lines with a sentence or the description of a type on each line."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spanlore.errors import SpanloreError
from spanlore.storage.files import replacing
from spanlore.storage.records import json_records
from spanlore.storage.source import Source


class GoldLink(NamedTuple):
    """The `ids` of the entry that a link leads to, or none if the knowledge base lacks it.

    `prior` is the level that the entry would have for this name without this link. A knowledge
    base counts the same links that training learns from, and so gives the answer away.
    """

    ids: Sequence[str]
    prior: int


class Mention(NamedTuple):
    """The words `first` to `last` inclusive. With no `types`, what it is remains unknown.

    It has one of the `labels` of a model's own, where "" is no entity. With none, any may hold.
    """

    first: int
    last: int
    types: Sequence[str] = ()
    labels: Sequence[str] = ()
    link: GoldLink | None = None


class Annotated(NamedTuple):
    """A sentence with its mentions. Spans that have nothing to do with those are no entities.

    There are two exceptions. Nothing is known of a span that touches one of the `unknown` words.
    Each of the `nouns` is no name, but may be of a type such as "musical instrument".
    """

    source: str
    words: Sequence[str]
    mentions: Sequence[Mention]
    unknown: Sequence[int] = ()
    nouns: Sequence[Sequence[int]] = ()


class MentionSet(NamedTuple):
    sentences: list[Annotated]
    descriptions: dict[str, str]


def write_mentions(
    path: Path, sentences: Iterable[Annotated], descriptions: Mapping[str, str]
) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for name, description in descriptions.items():
            print(json.dumps({"type": name, "description": description}), file=file)
        for sentence in sentences:
            print(json.dumps(sentence._asdict(), separators=(",", ":")), file=file)


def read_mentions(path: Path) -> MentionSet:
    source, found = Source(path), MentionSet([], {})
    for line, _, record in json_records(source, source.lines()):
        try:
            if "type" in record:
                found.descriptions[record["type"]] = record["description"]
            else:
                mentions = [
                    Mention(*fields, link and GoldLink(*link))  # type: ignore[call-arg]
                    for *fields, link in record["mentions"]
                ]
                found.sentences.append(Annotated(**record | {"mentions": mentions}))
        except (TypeError, KeyError, ValueError):
            raise source.error(
                line, "this is no file of mentions. Make one with 'spanlore data mentions'."
            ) from None
    if not found.sentences:
        raise SpanloreError(f"{path} holds no sentences. Check that it is the right file.")
    return found
