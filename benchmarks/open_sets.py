"""The labelled sets whose types a model is asked for by name, with those names spelt out."""

import lzma
import re
from dataclasses import replace

import spanlore
from spanlore import Document
from spanlore.corpus.tags import spans_from_tags

CROSSNER = ("ai", "literature", "music", "politics", "science")
MIT = ("movie", "restaurant")
SPELT = {
    "academicjournal": "academic journal",
    "astronomicalobject": "astronomical object",
    "chemicalcompound": "chemical compound",
    "chemicalelement": "chemical element",
    "literarygenre": "literary genre",
    "musicalartist": "musical artist",
    "musicalinstrument": "musical instrument",
    "musicgenre": "music genre",
    "politicalparty": "political party",
    "programlang": "programming language",
    "loc": "location",
    "org": "organization",
    "per": "person",
}
SPACY = dict.fromkeys(("PERSON", "PER"), "person") | {"ORG": "organization"}
SPACY |= dict.fromkeys(("GPE", "LOC", "FAC"), "location")


def read_set(data, name, split):
    """The sentences as words. `misc` is left out, as it is in the published figures."""
    if name == "germeval":
        return germeval(data, split)
    if name in CROSSNER:
        text, columns = (data / f"open-types/crossner/{name}_{split}.conll").read_text(), (0, 1)
    elif name in MIT:
        text, columns = (data / f"open-types/mit/{name}_{split}.bio").read_text(), (1, 0)
    else:
        packed = (data / f"prose/{name}-ud-{split}.iob2.xz").read_bytes()
        text, columns = re.sub("(?m)^#.*\n", "", lzma.decompress(packed).decode()), (1, 2)
    documents = []
    for block in filter(str.strip, text.split("\n\n")):
        rows = [line.split("\t") for line in block.strip("\n").split("\n")]
        words, tags = ([row[column] for row in rows] for column in columns)
        documents.append(spelt_out(Document.from_words(words, spans_from_tags(tags))))
    return documents


def germeval(data, split):
    """The outer PER, LOC and ORG. Adjectives, parts of compounds and OTH count as no entity."""
    if split == "dev":
        documents = spanlore.read(data / "formats/germeval2014_NER-de-dev.tsv", columns="2,3")
    else:
        documents = spanlore.read(data / f"prose/germeval-{split}.iob2.xz", columns="1,2")
    return [
        spelt_out(replace(each, entities=[e for e in each.entities if e.label.lower() in SPELT]))
        for each in documents
    ]


def spelt_out(document):
    labels = (entity.label.lower().replace("_", " ") for entity in document.entities)
    entities = [
        replace(entity, label=SPELT.get(label, label))
        for entity, label in zip(document.entities, labels, strict=True)
        if label != "misc"
    ]
    return replace(document, entities=entities)


def types_of(documents):
    return sorted({entity.label for document in documents for entity in document.entities})


def micro_f1(gold, predicted):
    return 100 * spanlore.evaluate(gold, predicted, resamples=0).micro.f1


def by_spacy(name, gold):
    import spacy

    nlp = spacy.load(name)
    given = (spacy.tokens.Doc(nlp.vocab, words=document.words) for document in gold)
    for doc in nlp.pipe(given):
        spans = [(e.start, e.end - 1, SPACY[e.label_]) for e in doc.ents if e.label_ in SPACY]
        # spaCy's names include a leading "the" and a possessive, and the gold's do not.
        spans = [
            (a + (a < b and doc[a].lower_ == "the"), b - (a < b and doc[b].text == "'s"), label)
            for a, b, label in spans
        ]
        yield Document.from_words([word.text for word in doc], spans)
