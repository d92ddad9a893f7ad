"""The file of mentions: JSON Lines with a header, and then a sentence on each line."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import index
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
    lang: str | None = None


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
    shared = cache(_names)  # The same few lists recur a million times.
    for line, _, record in json_records(source, source.lines()):
        try:
            if not header:
                descriptions, labels = dict(record["descriptions"]), _listed(record["noun_labels"])
                _names(*descriptions.values(), *labels)
                header = {"descriptions": descriptions, "noun_labels": labels}
                continue
            sentences.append(sentence := _sentence(record, shared))
            is_inside = _is_inside(sentence)
        except (TypeError, LookupError, ValueError):
            raise source.error(
                line, "this is no file of mentions. Make one with 'spanlore data mentions'."
            ) from None
        if not is_inside:
            raise source.error(
                line,
                f"a position is not among the sentence's {len(sentence.words)} words. Count them "
                "from 0, and give a mention's first and last word.",
            )
    if not sentences:
        raise SpanloreError(f"{path} holds no sentences. Check that it is the right file.")
    return MentionSet(sentences, **header, checksum=digest(path))


def _sentence(record: Any, shared: Callable[..., Sequence[str]]) -> Annotated:
    mentions = [
        Mention(
            *(first, last, shared(*_listed(types)), shared(*_listed(labels))),
            link and GoldLink(_listed(link[0]), *link[1:]),
        )
        for first, last, types, labels, link in record["mentions"]
    ]
    if not (words := list(map(sys.intern, _listed(record["words"])))):
        raise ValueError("no words")
    return Annotated(**record | {"words": words, "mentions": mentions})


def _names(*names: str) -> Sequence[str]:
    """Raises `TypeError` for anything but strings."""
    return tuple(map(sys.intern, names))


def _listed(value: object) -> list[Any]:
    """A string in place of a list would be read letter by letter."""
    if not isinstance(value, list):
        raise TypeError("no list")
    return value


def _is_inside(sentence: Annotated) -> bool:
    edges = ((each.first, each.last) for each in sentence.mentions)
    spans = chain(edges, sentence.nouns, ((at, at) for at in sentence.unknown))
    count = len(sentence.words)
    return all(0 <= index(first) <= index(last) < count for first, last in spans)
