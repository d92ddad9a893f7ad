"""The speed table. The systems take turns, from raw strings to entities, on queries and on prose.

python benchmarks/speed.py DATA --spacy runs/peers/spacy_ner/model-best --json runs/speed.json
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import service
from open_sets import CROSSNER, MIT, read_set, types_of
from rivals import SpacyNer, bare_encoder, transformers_pipeline

import spanlore
from spanlore.corpus.datasets import sample
from spanlore.runtime.loading import find_model

TEXTS, WARMING, TURN, ROUNDS = 768, 64, 256, 3
BATCH_SIZES = (8, 32, 64)
RATIOS = [
    ("--fast --no-kb", "spaCy, one core", 1.5),
    ("--fast --no-kb", "spaCy, all cores", 1.5),
    ("--no-kb", "pipeline", 4.5),
    ("--no-kb", "pipeline, sorted by length", None),
    ("default", "--no-kb", 0.85),
    ("100 types", "5 types", 0.95),
    ("--no-kb", "bare encoder", None),
    ("--fast --no-kb", "bare early exit", None),
]


def seconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def distinct(documents):
    """No text comes twice, so Spanlore's memory of repeats never answers."""
    texts = list(dict.fromkeys(each.text for each in documents))
    return sample(texts, TEXTS + WARMING, 1)


def ours(**options):
    model = spanlore.load(**options)
    return lambda texts: list(model.tag_many(texts))


def at_best_batch_size(pipeline, texts, order):
    def run(size, own):
        pipeline(order(own), batch_size=size)

    return partial(run, min(BATCH_SIZES, key=lambda size: seconds(run, size, texts[:TURN])))


def hundred_types(data):
    sets = (read_set(data, name, "dev") for name in (*MIT, *CROSSNER))
    names = [name for each in sets for name in types_of(each)] + find_model(None).manifest.labels
    names = ["person", "location", "organization", "dish", "title", *map(str.lower, names)]
    names += [f"famous {name}" for name in names]
    return list(dict.fromkeys(names))[:100]


def throughput(texts, rivals, types):
    """Each system's texts a second in each round. Spanlore starts each with empty caches."""
    warming, timed, rates = texts[:WARMING], texts[WARMING:], defaultdict(list)
    for _ in range(ROUNDS):
        systems = rivals | {
            "--fast --no-kb": ours(kb=None, fast=True),
            "--no-kb": ours(kb=None),
            "default": ours(),
            "5 types": ours(types=types[:5]),
            "100 types": ours(types=types),
        }
        spent = dict.fromkeys(systems, 0.0)
        for run in systems.values():
            run(warming)
        for start in range(0, len(timed), TURN):
            for name, run in systems.items():
                spent[name] += seconds(run, timed[start : start + TURN])
        for name, each in spent.items():
            rates[name].append(len(timed) / each)
    return rates


def report(rates):
    for name, own in rates.items():
        print(f"  {name:<56}{statistics.median(own):6.0f} a second")
    for name, other, target in (each for each in RATIOS if each[1] in rates):
        ratio = statistics.median(a / b for a, b in zip(rates[name], rates[other], strict=True))
        print(f"  {f'{name} / {other}':<56}{ratio:6.2f}" + f" (target: {target})" * bool(target))


def latency(queries):
    for title, run in (("default", spanlore.load().tag), ("--no-kb", spanlore.load(kb=None).tag)):
        times = [1000 * seconds(run, each) for each in queries][WARMING:]
        median, high = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        print(f"one query, {title}: median {median:.1f} ms, 99th percentile {high:.1f} ms", end="")
        print(f", {high / median:.2f} times (target: under 2.5)")


def cold_start():
    def median(*arguments):
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        return statistics.median(seconds(run) for _ in range(3))

    tagging = median("-m", "spanlore", "tag", "eli lilly sued")
    importing = median("-c", "from transformers import pipeline")
    print(f"a cold spanlore tag: {tagging:.2f} s; importing the pipeline: {importing:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--spacy", metavar="PIPELINE", help="a folder, or a package's name")
    parser.add_argument("--json", type=Path, help="for the rates on queries, which the plot needs")
    given = parser.parse_args()
    queries = distinct(each for name in MIT for each in read_set(given.data, name, "dev"))
    prose = distinct(spanlore.read(given.data / "formats" / "wikigold.conll.txt"))
    pipeline, types, rivals = transformers_pipeline(), hundred_types(given.data), {}
    assert len(types) == 100
    if given.spacy:
        SpacyNer.load(given.spacy)
        rivals["spaCy, one core"] = SpacyNer.tag
        rivals["spaCy, all cores"] = SpacyNer.on_all_cores(given.spacy)
    for title, texts in (("queries", queries), ("prose", prose)):
        rivals["bare encoder"] = bare_encoder(texts)
        rivals["bare early exit"] = bare_encoder(texts, fast=True)
        rivals["pipeline"] = at_best_batch_size(pipeline, texts, list)
        by_length = partial(sorted, key=len)
        rivals["pipeline, sorted by length"] = at_best_batch_size(pipeline, texts, by_length)
        print(f"{title}, of {statistics.mean(len(each.split()) for each in texts):.0f} words")
        report(rates := throughput(texts, rivals, types))
        if given.json and texts is queries:
            given.json.write_text(json.dumps({k: statistics.median(v) for k, v in rates.items()}))
    latency(queries)
    cold_start()
    service.measure(given.data / "multiconer2" / "en_train.conll", [], overloads=False)


if __name__ == "__main__":
    main()
