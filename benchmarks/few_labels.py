"""Going on from a model with 50 SNIPS commands of one intent, and with ten corrections.

python benchmarks/few_labels.py snips DATA --runs runs/few [--split test] [--intent GetWeather]
python benchmarks/few_labels.py corrections DATA --runs runs/few [--kb builtin]
"""

import argparse
import json
import logging
import lzma
import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean

from open_sets import micro_f1, read_set, types_of

import spanlore
from spanlore import Document, Entity
from spanlore.runtime.loading import find_model
from spanlore.training.recipe_files import parse_settings

INTENTS = [
    *("AddToPlaylist", "BookRestaurant", "GetWeather", "PlayMusic", "RateBook"),
    *("SearchCreativeWork", "SearchScreeningEvent"),
]
COMMANDS, DEV_COMMANDS, CORRECTIONS = 50, 300, 10


def read_snips(path):
    (records,) = json.loads(lzma.decompress(path.read_bytes()).decode(errors="replace")).values()
    documents = []
    for record in records:
        text, entities = "", []
        for part in record["data"]:
            if "entity" in part and (name := part["text"].strip()):
                start = len(text) + part["text"].index(name)
                entities.append(Entity(start, start + len(name), name, part["entity"]))
            text += part["text"]
        documents.append(Document(text, entities))
    return documents


def trained(documents, output, options, **more):
    """The model, and the seconds that training and export took."""
    started, settings = time.monotonic(), parse_settings(options.set)
    parent = options.model or "starter"
    model = spanlore.train(documents, start_from=parent, output=output, settings=settings, **more)
    return model, time.monotonic() - started


def snips(options):
    """`dev` is other commands of the published training set, and `test` its validation set."""
    folder, scores = options.data / "open-types/snips", []
    print("| intent | micro-F1 | seconds |\n|---|---:|---:|")
    for intent in options.intent or INTENTS:
        commands = read_snips(folder / f"train_{intent}_full.json.xz")
        random.Random(options.seed).shuffle(commands)
        model, seconds = trained(commands[:COMMANDS], options.runs / intent, options)
        gold = commands[-DEV_COMMANDS:]
        if options.split == "test":
            gold = read_snips(folder / f"validate_{intent}.json.xz")
        scores.append(micro_f1(gold, model.tag_many(gold)))
        print(f"| {intent} | {scores[-1]:.1f} | {seconds:.0f} |", flush=True)
    print(f"| mean | {mean(scores):.1f} | |")


def corrections(options):
    """Each labels one entity of `en_dev` that the model gets wrong. The other texts are scored."""
    dev = spanlore.read(options.data / "multiconer2/en_dev.conll")
    before = spanlore.load(options.model, kb=options.kb)
    missed = [
        replace(gold, entities=wrong[:1])
        for gold, answer in zip(dev, before.tag_many(dev), strict=True)
        if (wrong := not_found(gold, answer))
    ]
    fixes = random.Random(options.seed).sample(missed, CORRECTIONS)
    rest = [each for each in dev if each.text not in {fix.text for fix in fixes}]
    after, seconds = trained(fixes, options.runs / "corrected", options, keep=True, kb=options.kb)
    queries = read_set(options.data, "restaurant", "dev")
    print(f"Training took {seconds:.0f} s.\n")
    print("| model | right | en_dev macro-F1 | micro-F1 | restaurants by name |")
    print("|---|---:|---:|---:|---:|")
    for title, model in (("before", before), ("after", after)):
        right = sum(not not_found(fix, model.tag(fix)) for fix in fixes)
        scores = spanlore.evaluate(rest, model.tag_many(rest), resamples=0)
        by_name = ""
        if find_model(options.model).manifest.reads_types:
            by_name = f"{micro_f1(queries, model.tag_many(queries, types=types_of(queries))):.1f}"
        macro, micro = 100 * scores.macro.f1, 100 * scores.micro.f1
        print(f"| {title} | {right} | {macro:.1f} | {micro:.1f} | {by_name} |", flush=True)


def not_found(gold, answer):
    found = {(each.start, each.end, each.label) for each in answer.entities}
    return [each for each in gold.entities if (each.start, each.end, each.label) not in found]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=("snips", "corrections"))
    parser.add_argument("data", type=Path, help="the folder with open-types and multiconer2")
    parser.add_argument("--runs", type=Path, required=True, help="for the trained models")
    parser.add_argument("--model", help="the model to start from, by default the starter")
    parser.add_argument("--split", choices=("dev", "test"), default="dev", help="of snips")
    parser.add_argument("--intent", choices=INTENTS, action="append", help="by default all")
    parser.add_argument("--kb", help="of corrections: the knowledge to train and tag with")
    parser.add_argument("--seed", type=int, default=1, help="draws the examples")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("spanlore").setLevel(logging.INFO)
    {"snips": snips, "corrections": corrections}[options.task](options)


if __name__ == "__main__":
    main()
