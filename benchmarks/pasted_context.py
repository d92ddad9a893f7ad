"""Scores and speed of the models that nlpeople.sh trains. The first is the others' baseline.

python benchmarks/pasted_context.py DATA/multiconer2 runs/{crf,raner,nlpeople,aliases,vectors} \\
    --kb kb
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import spanlore
from spanlore.runtime.loading import find_model

ROUNDS, BATCH = 3, 256


def load(path, kb):
    contexts = {each.context.context for each in find_model(path).manifest.members}
    return spanlore.load(path, kb=None if contexts == {"none"} else kb)


def with_interval(value, interval):
    return f"{100 * value:.1f} ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"


def score(loaders, path):
    gold, baseline = list(spanlore.read(path)), None
    for name, loader in loaders.items():
        predicted = list(loader().tag_many(gold))
        scores = spanlore.evaluate(gold, predicted, against=baseline)
        line = f"macro-F1 {with_interval(scores.macro.f1, scores.intervals['macro'])}"
        line += f", unlabelled F1 {100 * scores.unlabelled.f1:.1f}"
        if baseline:
            lead = scores.differences["macro"]
            line += f", lead {with_interval(lead.difference, lead.interval)}"
        baseline = baseline or predicted
        print(f"{path.stem:<14}{name:<10}{line}", flush=True)


def rates(models, texts):
    """The systems take turns at each batch, so that a slow second hits them all."""
    seconds = dict.fromkeys(models, 0.0)
    for start in range(0, len(texts), BATCH):
        for name, model in models.items():
            started = time.perf_counter()
            list(model.tag_many(texts[start : start + BATCH]))
            seconds[name] += time.perf_counter() - started
    return {name: len(texts) / each for name, each in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_dev.conll")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--kb", type=Path, required=True)
    arguments = parser.parse_args()
    loaders = {path.name: partial(load, path, arguments.kb) for path in arguments.models}
    for name in ("en_dev", "en_dev_typos"):
        score(loaders, arguments.data / f"{name}.conll")
    texts = [each.text for each in spanlore.read(arguments.data / "en_dev.conll")]
    # Loading anew empties the caches.
    rounds = [rates({name: each() for name, each in loaders.items()}, texts) for _ in range(ROUNDS)]
    for name in loaders:
        print(f"{name:<10}{statistics.median(each[name] for each in rounds):5.0f} sentences/s")


if __name__ == "__main__":
    main()
