"""Writes the multilingual model's data: labelled files into OUTPUT/train, and typed ones beside it.

python starter-data/multilingual/data.py DATA OUTPUT

DATA/multiconer2 may have training sets for any of the twelve languages. Sentences are made for
those that lack one.
"""

import argparse
import lzma
import random
import sys
from bisect import bisect_right
from itertools import chain, islice, pairwise
from pathlib import Path

import wikitext
from lexicon import Lexicon
from phrases import FOLDER, Phrases, with_titles
from written import written

import spanlore
from spanlore import Document
from spanlore.corpus.datasets import sample
from spanlore.corpus.tags import spans_from_tags
from spanlore.runtime.languages import LANGUAGES, with_lang
from spanlore.text.document import Span, words_and_spans
from spanlore.text.words import name_key
from spanlore.training.distant.building import LabelMap
from spanlore.training.distant.selection import Excluded
from spanlore.training.distant.taxonomy import Taxonomy
from spanlore.training.distant.wordnet import WordNet

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))
from spelt_out import MULTICONER, relabelled  # noqa: E402

HELD_OUT, TYPED, SENTENCES, QUERIES, SWAPS = 250, 1500, 1500, 500, 700  # For each language.
WIKITEXT = {
    "fr": (6000, "articles/frwiki-articles.tar.xz", "knowledge/frwiki-leads.xml.bz2"),
    "it": (2500, "dumps/itwiki-excerpt.xml.gz"),
    "es": (2500, "knowledge/eswiki.jsonl.xz"),
}
PROSE = {"de": "germeval-train", "pt": "pt_bosque-ud-train", "zh": "zh_gsdsimp-ud-train"}
PROSE_TYPES = {"PER": "person", "LOC": "location", "ORG": "organization"}


def prose(path, lang):
    """GermEval's adjectives and compounds are no names, and its other names are of unknown type."""
    for block in lzma.decompress(path.read_bytes()).decode().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if "\t" in line]
        rows = [row[1:] if len(row) > 3 else row for row in rows]
        spans = spans_from_tags([row[1] for row in rows])
        names = [each for each in spans if len(each.label) == 3]
        typed = [each._replace(label=PROSE_TYPES.get(each.label, "?")) for each in names]
        if rows:
            yield Document.from_words([row[0] for row in rows], typed, meta={"lang": lang})


def scored_texts(data):
    for path in sorted(data.glob("multiconer2/??_dev.conll")):
        yield from (document.text for document in spanlore.read(path))
    for pattern in ("prose/*-dev.*", "prose/*-test.*"):
        for path in sorted(data.glob(pattern)):
            yield from (document.text for document in prose(path, None))
    for path in data.glob("formats/germeval*dev*"):
        yield from (document.text for document in spanlore.read(path, columns="2,3"))


def from_wikitext(data, lang, lexicon, chance):
    count, *names = WIKITEXT[lang]
    paragraphs = chain.from_iterable(
        wikitext.leads(data / name)
        if ".jsonl" in name
        else wikitext.linked_paragraphs(data / name, lang)
        for name in names
    )
    return wikitext.chosen(wikitext.labelled(paragraphs, lang, lexicon), count, lang, chance)


def glued(document):
    """With `l'italie` and `saint-denis` as one word each, as MultiCoNER has them."""
    words, (_, spans) = document.words, words_and_spans(document)
    joints = {at for at in range(1, len(words) - 1) if words[at] in "-'’"}
    starts = [at for at in range(len(words)) if joints.isdisjoint((at, at - 1))]
    moved = [Span(*(bisect_right(starts, at) - 1 for at in s[:2]), s.label) for s in spans]
    if any(left.last >= right.first for left, right in pairwise(moved)):
        return document
    joined = ["".join(words[start:stop]) for start, stop in pairwise([*starts, len(words)])]
    return Document.from_words(joined, moved, meta=document.meta)


def made_sets(data, real, lexicon, chance):
    """Each file's name and documents."""
    lacking = [lang for lang in LANGUAGES if lang not in real]
    for lang in (path.stem for path in sorted(FOLDER.glob("*.toml"))):
        phrases = Phrases(lang, lexicon, chance)
        yield f"queries-{lang}", [phrases.query() for _ in range(QUERIES)]
        if lang in lacking:
            yield f"templates-{lang}", [phrases.sentence() for _ in range(SENTENCES)]
            yield f"written-{lang}", list(written(lang, lexicon, chance))
    for lang in lacking:
        english = chance.sample(real["en"], len(real["en"]))
        swapped = filter(None, (with_titles(each, lang, lexicon) for each in english))
        yield f"titles-{lang}", list(islice(swapped, SWAPS))
        if lang in WIKITEXT:
            yield f"wikitext-{lang}", list(from_wikitext(data, lang, lexicon, chance))
    if "fa" in lacking:
        part = spanlore.read(data / "extra" / "fa_train_part.conll")
        yield "multiconer-fa", [with_lang(each, "fa") for each in part]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet")
    arguments = parser.parse_args()
    data, output, chance = arguments.data, arguments.output, random.Random(1)
    (output / "train").mkdir(parents=True, exist_ok=True)

    def write(name, documents):
        print(f"{name:<24}{len(documents):>8,} sentences", flush=True)
        spanlore.write(documents, output / f"{name}.jsonl")

    scored = [text for text in scored_texts(data) if text.strip()]
    write("scored", list(map(Document, scored)))
    keys, excluded, real, held = set(map(name_key, scored)), Excluded(scored), {}, []
    for path in sorted(data.glob("multiconer2/??_train.conll")):
        own = {name_key(each.text): each for each in spanlore.read(path)}
        own = [each for key, each in own.items() if key not in keys]
        chance.shuffle(own)
        held, real[path.name[:2]] = [*held, *own[:HELD_OUT]], own[HELD_OUT:]
        write(f"train/multiconer-{path.name[:2]}", own[HELD_OUT:])
    write("held-out", held)

    taxonomy, labels = Taxonomy(WordNet(arguments.wordnet)), LabelMap.read(HERE / "../labels.toml")
    lexicon = Lexicon(data / "knowledge", chain(*real.values()), taxonomy, labels)
    typed = [sample(own, TYPED, 1) for lang, own in real.items() if lang != "en"]
    for name, documents in made_sets(data, real, lexicon, chance):
        distinct = {each.text: each for each in documents if not excluded.has(each.words)}
        if not name.startswith(("multiconer", "titles")):  # Training cuts half of them again.
            distinct = {text: glued(each) for text, each in distinct.items()}
        write(f"train/{name}", list(distinct.values()))
        typed += [sample(distinct.values(), TYPED, 1)] if name.startswith("templates") else []
    write("typed", list(relabelled(chain(*typed), MULTICONER)))
    files = ((data / "prose" / f"{name}.iob2.xz", lang) for lang, name in PROSE.items())
    write("prose", [each for path, lang in files for each in prose(path, lang)])


if __name__ == "__main__":
    main()
