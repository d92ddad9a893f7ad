"""The file of mentions: JSON Lines with a header, and then a sentence on each line."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spanlore.errors import SpanloreError
from spanlore.storage.files import digest, replacing
from spanlore.storage.records import json_records
from spanlore.storage.source import Source
from spanlore.text.document import Document
from spanlore.text.words import name_key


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
    """`descriptions` are of some types. `noun_labels` are those that a common noun may have."""

    sentences: Sequence[Annotated]
    descriptions: Mapping[str, str]
    noun_labels: Sequence[str]
    checksum: str = ""

    def without(self, documents: Iterable[Document]) -> "MentionSet":
        keys = {name_key(document.text) for document in documents}
        kept = [each for each in self.sentences if name_key("".join(each.words)) not in keys]
        return self._replace(sentences=kept)


def write_mentions(path: Path, mentions: MentionSet) -> None:
    header = {"descriptions": mentions.descriptions, "noun_labels": mentions.noun_labels}
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for record in chain([header], (each._asdict() for each in mentions.sentences)):
            print(json.dumps(record, separators=(",", ":")), file=file)


def read_mentions(path: Path) -> MentionSet:
    source, header, sentences = Source(path), dict[str, Any](), []
    shared = cache(lambda *names: names)  # The same few lists recur a million times.
    for line, _, record in json_records(source, source.lines()):
        try:
            if not header:
                header = {key: record[key] for key in ("descriptions", "noun_labels")}
                continue
            mentions = [
                Mention(first, last, shared(*types), shared(*labels), link and GoldLink(*link))
                for first, last, types, labels, link in record["mentions"]
            ]
            words = list(map(sys.intern, record["words"]))
            sentences.append(Annotated(**record | {"words": words, "mentions": mentions}))
        except (TypeError, KeyError, ValueError):
            raise source.error(
                line, "this is no file of mentions. Make one with 'spanlore data mentions'."
            ) from None
    if not sentences:
        raise SpanloreError(f"{path} holds no sentences. Check that it is the right file.")
    return MentionSet(sentences, **header, checksum=digest(path))
