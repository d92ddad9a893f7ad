"""A user with a catalogue, a log of queries and no labels, played on MIT's films and restaurants.

The catalogue is a random half of the distinct names in `train`, and the log is `train` without its
labels. Each system is scored by micro-F1 on clean queries, and with one typo in every name.

python benchmarks/catalogue_types.py DATA --runs runs/catalogue [--split test] [--system teach]
"""

import argparse
import csv
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from open_sets import MIT, micro_f1, read_set, types_of

import spanlore
from spanlore import Document, Entity
from spanlore.corpus.datasets import sample
from spanlore.corpus.noise import with_typos


@dataclass
class User:
    """`names` gives each name of the catalogue its kind. `kb` is the same as a knowledge base."""

    train: list[Document]
    names: dict[str, str]
    kb: Path
    model: str | None
    runs: Path
    bf16: bool

    @property
    def types(self):
        return types_of(self.train)


def catalogue(train, seed):
    """Half of the distinct names, each with its commonest type."""
    labels = defaultdict(Counter)
    for entity in (each for document in train for each in document.entities):
        labels[entity.text][entity.label] += 1
    chosen = random.Random(seed).sample(sorted(labels), len(labels) // 2)
    return {name: labels[name].most_common(1)[0][0] for name in sorted(chosen)}


def knowledge_base(names, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (table := folder / "catalogue.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("title", "kind"), *names.items()])
    if not (folder / "kb").exists():
        build = ["kb", "build", table, "--output", folder / "kb"]
        subprocess.run([sys.executable, "-m", "spanlore", *build], check=True, stdout=sys.stderr)
    return folder / "kb"


def matcher(find):
    """A tagger from a function that gives a text's starts, ends and labels."""

    def tagged(document):
        text = document.text
        return replace(document, entities=[Entity(a, b, text[a:b], c) for a, b, c in find(text)])

    return lambda documents: list(map(tagged, documents))


def regex(user):
    longest_first = map(re.escape, sorted(user.names, key=len, reverse=True))
    pattern = re.compile(rf"(?<!\S)(?:{'|'.join(longest_first)})(?!\S)")
    yield "regex", matcher(lambda t: [(*m.span(), user.names[m[0]]) for m in pattern.finditer(t)])


def ruler(user):
    import spacy

    nlp = spacy.blank("en")
    patterns = [{"label": kind, "pattern": name} for name, kind in user.names.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    yield (
        "EntityRuler",
        matcher(lambda t: [(e.start_char, e.end_char, e.label_) for e in nlp(t).ents]),
    )


def types(user):
    yield "--types", spanlore.load(user.model, kb=user.kb, types=user.types).tag_many


def teach(user):
    log, output = [replace(each, entities=()) for each in user.train], user.runs / "taught"
    taught = spanlore.teach(log, types=user.types, kb=user.kb, model=user.model, output=output)
    yield "teach", taught.tag_many
    yield "teach, with --types", spanlore.load(output, kb=user.kb, types=user.types).tag_many


def labels(user):
    parent, output = user.model or "starter", user.runs / "labelled"
    settings = {"epochs": 5} | ({"mixed_precision": "bf16"} if user.bf16 else {})
    model = spanlore.train(user.train, start_from=parent, output=output, settings=settings)
    yield "all labels", model.tag_many


SYSTEMS = {system.__name__: system for system in (regex, ruler, types, teach, labels)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds open-types/mit")
    parser.add_argument("--runs", type=Path, required=True, help="for catalogues and models")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--model", help="the base model, by default the starter")
    parser.add_argument("--set", choices=MIT, action="append", dest="sets")
    parser.add_argument("--system", choices=SYSTEMS, action="append", dest="systems")
    parser.add_argument("--seed", type=int, default=1, help="draws the catalogue")
    parser.add_argument("--queries", type=int, help="train on a sample of this size, for a trial")
    parser.add_argument("--bf16", action="store_true", help="in training on all labels")
    options = parser.parse_args()

    print("| set | system | clean | with typos | seconds to prepare |\n|---|---|---:|---:|---:|")
    for name in options.sets or MIT:
        train, clean = (read_set(options.data, name, split) for split in ("train", options.split))
        misspelt = list(with_typos(clean, share=1, seed=1))
        names, runs = catalogue(train, options.seed), options.runs / f"{name}-{options.seed}"
        train = sample(train, options.queries or len(train), options.seed)
        user = User(train, names, knowledge_base(names, runs), options.model, runs, options.bf16)
        for system in options.systems or SYSTEMS:
            started = time.monotonic()
            for title, tag in SYSTEMS[system](user):
                seconds = time.monotonic() - started
                first, second = (micro_f1(gold, tag(gold)) for gold in (clean, misspelt))
                row = f"{name} | {title} | {first:.1f} | {second:.1f} | {seconds:.0f}"
                print(f"| {row} |", flush=True)
                started = time.monotonic()


if __name__ == "__main__":
    main()
