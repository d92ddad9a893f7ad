"""Building the file of mentions from articles, templates and labelled files."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from spanlore.errors import SpanloreError
from spanlore.knowledge.entry import ANY_LANGUAGE
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.sources.dump import articles_in
from spanlore.knowledge.sources.records import format_of
from spanlore.render.terminal import counted
from spanlore.storage.source import Source
from spanlore.text.document import Document, words_and_spans
from spanlore.text.words import split_words
from spanlore.training.distant.articles import ArticleReader
from spanlore.training.distant.nouns import CommonNouns, with_titles
from spanlore.training.distant.queries import Domain, NamePools, QueryWriter
from spanlore.training.distant.records import Annotated, Mention, MentionSet, write_mentions
from spanlore.training.distant.selection import Excluded, choose
from spanlore.training.distant.tables import read_table
from spanlore.training.distant.taxonomy import Taxonomy, TitleCues
from spanlore.training.distant.wordnet import WordNet

UNKNOWN = "?"  # The label of words of which a labelled file says nothing.
_SHARED_SENTENCES = 3  # An article with so many excluded sentences is left out whole.

logger = logging.getLogger(__name__)


class LabelMap(BaseModel):
    """Which of a model's own labels a type may have. "" is no entity.

    A mention gets the labels of all its `narrow` types, or else those of its first `broad` one.
    """

    model_config = ConfigDict(extra="forbid")

    narrow: dict[str, list[str]] = {}
    broad: dict[str, list[str]] = {}
    other: list[str] = []

    @classmethod
    def read(cls, path: Path) -> "LabelMap":
        return read_table(path, cls, "It may have the tables narrow and broad, and the list other.")

    def labels(self, types: Sequence[str]) -> list[str]:
        narrow = sorted({label for name in types for label in self.narrow.get(name, ())})
        broad = (labels for name, labels in self.broad.items() if name in types)
        return narrow or next(broad, self.other if types else [])


@dataclass(frozen=True)
class Ingredients:
    """`labelled` are documents whose labels are types in words, with commas between them."""

    articles: Sequence[Path]
    kb: KnowledgeBase
    wordnet: WordNet
    domains: Sequence[Domain] = ()
    labelled: Sequence[Document] = ()
    excluded: Sequence[Document] = ()
    label_map: LabelMap | None = None


def build_mentions(
    given: Ingredients, output: Path, *, sentences: int, queries: int, seed: int
) -> Counter[str]:
    """Write the file, and return how many sentences each source gave."""
    archives = list(map(_is_archive, given.articles))  # A wrong file shows before the long work.
    chance, taxonomy = random.Random(seed), Taxonomy(given.wordnet)
    cues, pools = _learn_from_entries(given.kb, taxonomy, chance)
    excluded = Excluded(document.text for document in given.excluded)
    reader = ArticleReader(given.kb, taxonomy, cues)
    files = zip(given.articles, archives, strict=True)
    prose = choose(_prose(files, reader, excluded), sentences, chance)
    nouns = CommonNouns(prose)
    others = [_annotated(document, taxonomy) for document in given.labelled]
    if given.domains:
        others += QueryWriter(pools, taxonomy, chance).queries(given.domains, queries)
    kept = [
        *(nouns.marked(with_titles(sentence, taxonomy)) for sentence in prose),
        *(s for s in others if s.words and not excluded.has(s.words)),
    ]
    if not any(mention.types for sentence in kept for mention in sentence.mentions):
        raise SpanloreError(
            "No link leads to an entry with a kind. Give --kb a knowledge folder of the same wiki."
        )
    if not any(m.link and m.link.ids for sentence in prose for m in sentence.mentions):
        logger.warning(
            "No link leads to an entry, so the articles teach no linking. Give --kb a knowledge "
            "folder of the same English wiki."
        )
    if label_map := given.label_map:
        kept = [_with_labels(sentence, label_map) for sentence in kept]
    used = {name for sentence in kept for mention in sentence.mentions for name in mention.types}
    glosses = {name: gloss for name, gloss in taxonomy.glosses.items() if name in used}
    write_mentions(output, MentionSet(kept, glosses, label_map.other if label_map else []))
    return Counter(sentence.source for sentence in kept)


def _learn_from_entries(
    kb: KnowledgeBase, taxonomy: Taxonomy, chance: random.Random
) -> tuple[TitleCues, NamePools]:
    cues, pools = TitleCues(), NamePools(chance)
    for _, entry in counted("Typing entries", kb.rows(), kb.row_count):
        if entry.is_described and entry.lang in ("en", ANY_LANGUAGE):
            if entry.title.islower():
                types = taxonomy.of_noun(entry.title)
            elif types := taxonomy.of_entry(entry):
                cues.learn(entry.title, types)
            pools.add(entry, types)
    return cues, pools


def _is_archive(path: Path) -> bool:
    if (kind := format_of(Source(path))) not in ("dump", "articles"):
        raise SpanloreError(
            f"{path} is neither a dump nor an archive of articles. Give a file with a name like "
            "enwiki.xml or enwiki.tar, compressed or not."
        )
    return kind == "articles"


def _prose(
    files: Iterable[tuple[Path, bool]], reader: ArticleReader, excluded: Excluded
) -> Iterator[Annotated]:
    """The sentences of each file, which comes with whether it is an archive."""
    dropped = Counter[str]()
    for path, is_archive in files:
        pages = articles_in(Source(path), is_archive=is_archive)
        for site, page in counted(f"Reading {path.name}", pages):
            own = list(reader.sentences(site, page))
            kept = [sentence for sentence in own if not excluded.has(sentence.words)]
            if len(own) - len(kept) >= _SHARED_SENTENCES:
                dropped["articles"] += 1
            else:
                dropped["sentences"] += len(own) - len(kept)
                yield from kept
    logger.info(
        "Left out for sharing text with excluded files: %d articles, and %d other sentences.",
        *(dropped["articles"], dropped["sentences"]),
    )


def _annotated(document: Document, taxonomy: Taxonomy) -> Annotated:
    """Its words are cut anew, as those of raw text are."""
    offsets, spans = words_and_spans(
        Document(document.text, document.entities, word_offsets=split_words(document.text))
    )
    mentions = [
        Mention(first, last, taxonomy.of_synonyms(label.lower().split(",")))
        for first, last, label, *_ in spans
        if label != UNKNOWN
    ]
    unknown = [at for s in spans if s.label == UNKNOWN for at in range(s.first, s.last + 1)]
    source = Path(document.origin.source).stem if document.origin else "labelled"
    words = [document.text[a:b] for a, b in offsets]
    return Annotated(source, words, mentions, unknown, lang=document.lang)


def _with_labels(sentence: Annotated, label_map: LabelMap) -> Annotated:
    mentions = [each._replace(labels=label_map.labels(each.types)) for each in sentence.mentions]
    return sentence._replace(mentions=mentions)
