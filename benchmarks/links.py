"""Links: WNED-Wiki's gold mentions, beside the most popular entry, and queries about namesakes.

python benchmarks/links.py DATA
"""

import argparse
import csv
import random
import re
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import spanlore
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.sources.dump import articles_in
from spanlore.knowledge.wiki.article import prose_lines
from spanlore.knowledge.wiki.wikitext import Reader
from spanlore.scoring.outcomes import calibration_error
from spanlore.storage.source import Source
from spanlore.training.distant.articles import paragraph_with_links

RESAMPLES, PASSAGE = 1000, 3000


def wned(path):
    """Each article's text, with the start, end and title of each mention."""
    with tarfile.open(path) as archive:
        files = {Path(m.name).name: archive.extractfile(m).read() for m in archive if m.isfile()}
    for document in ElementTree.fromstring(files["wikipedia.xml"]):
        text, mentions = files[document.get("docName")].decode(), []
        for each in document:
            name, title, start = (each.findtext(key) for key in ("mention", "wikiName", "offset"))
            # Some offsets are a few characters off, so the nearest place of the words counts.
            places = [match.start() for match in re.finditer(re.escape(name), text)]
            if places and title and title != "NIL":
                start = min(places, key=lambda place, given=int(start): abs(place - given))
                mentions.append((start, start + len(name), title))
        yield text, mentions


def wikipedia(path):
    """The same from a dump that the pack did not count, in passages. Its names are the mentions."""
    for site, page in articles_in(Source(path), is_archive=False):
        blocks = Reader(site, page.title, page.text, marks_labels=True).blocks()
        text, mentions = "", []
        for line in (line for block in blocks for line in prose_lines(block.text)):
            own, links = paragraph_with_links(line, "en")
            mentions += [
                (len(text) + a, len(text) + b, to) for a, b, to in links if own[a].isupper()
            ]
            text += own + "\n\n"
            if len(text) > PASSAGE:
                yield text, mentions
                text, mentions = "", []


def entries_named(kb, name):
    return [
        kb.entry(match) for match in kb.names.look_up(name, "en", 64) if not match.is_undescribed
    ]


def gold_ids(kb, title):
    return {e.id for e in entries_named(kb, title) if e.title == title and "wiki" in e.id}


def on_mentions(model, kb, texts):
    articles, scored = [], []
    for text, mentions in texts:
        rows = []
        for (start, end, title), link in zip(
            mentions, model.link(text, [each[:2] for each in mentions]), strict=True
        ):
            gold = gold_ids(kb, title)
            ranked = entries_named(kb, text[start:end])
            wiki = [each for each in ranked if "wiki" in each.id]
            is_right = bool(link) and link.id in gold
            if link and link.score and "wiki" in link.id:
                scored.append((link.score, is_right, bool(gold)))
            if gold:
                firsts = (bool(own) and own[0].id in gold for own in (ranked, wiki))
                rows.append((is_right, *firsts, any(each.id in gold for each in ranked)))
        articles.append(rows)

    def accuracy(sample, column):
        return 100 * sum(row[column] for own in sample for row in own) / sum(map(len, sample))

    print(f"{sum(map(len, articles))} mentions have their entry in the base.")
    names = "ner.link", "the most popular entry", "the most popular article", "any with that name"
    for column, name in enumerate(names):
        print(f"{name:<28}{accuracy(articles, column):.1f}")
    samples = (random.Random(seed).choices(articles, k=len(articles)) for seed in range(RESAMPLES))
    leads = sorted(accuracy(sample, 0) - accuracy(sample, 1) for sample in samples)
    print(
        f"95% interval of the lead: {leads[RESAMPLES // 40]:.1f} to {leads[-RESAMPLES // 40]:.1f}"
    )
    for name, own in (("links", scored), ("with their entry", [s for s in scored if s[2]])):
        if own:
            scores, are_right, _ = zip(*own, strict=True)
            error = calibration_error(scores, are_right)
            print(f"calibration error of {len(own)} {name}: {error:.3f}")


def on_namesakes(model):
    """Each row has a query, a name in it, and a pattern for the titles that are right."""
    with Path(__file__).with_name("namesakes.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    tagged = linked = 0
    for query, name, title in rows:
        start = query.index(name)
        found = [e.entry for e in model.tag(query).entities if e.start <= start < e.end and e.entry]
        (link,) = model.link(query, [(start, start + len(name))])
        titles = [each.title if each else "" for each in (found[0] if found else None, link)]
        are_right = [bool(re.fullmatch(title, each)) for each in titles]
        tagged, linked = tagged + are_right[0], linked + are_right[1]
        if not all(are_right):
            print(f"  {query}: {titles}")
    print(f"Of {len(rows)} namesakes, tag links {tagged} rightly, and link {linked}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="without it, only the namesakes")
    parser.add_argument("--model", help="by default the included one")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--kb", default="builtin")
    given = parser.parse_args()
    model = spanlore.load(given.model, kb=given.kb)
    on_namesakes(model)
    if given.data:
        kb = KnowledgeBase.open(Path(given.kb))
        sets = {
            "dev": wikipedia(given.data / "dumps" / "enwiki-excerpt.xml.bz2"),
            "test": wned(given.data / "linking" / "wned-wiki.tar.xz"),
        }
        on_mentions(model, kb, sets[given.split])


if __name__ == "__main__":
    main()
