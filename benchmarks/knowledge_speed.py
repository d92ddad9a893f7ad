"""Tagging speed with and without knowledge, beside NLPeople's two stages on the same encoder.

python benchmarks/knowledge_speed.py DATA/multiconer2 --kb kb --nlpeople runs/nlpeople
"""

import argparse
import statistics
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import spanlore
from spanlore.knowledge.base import Knowledge
from spanlore.runtime.loading import assemble, find_model
from spanlore.runtime.members import Hardware

ROUNDS = 5


def two_members(path, kb):
    """Of a trained NLPeople model, a member with `titles` and then one with `paragraphs`."""
    folder = find_model(path)
    stages = [
        stage.changed(members=[each for each in stage.members if each.context.context == name][:1])
        for stage, name in zip(folder.manifest.stages, ("titles", "paragraphs"), strict=True)
    ]
    folder = replace(folder, manifest=folder.manifest.changed(stages=stages))
    return assemble(folder, Knowledge.open(kb), Hardware())


def rate(load, texts):
    model = load()  # Anew, so that no word, name or entry is cached.
    started = time.perf_counter()
    list(model.tag_many(texts))
    return len(texts) / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_dev.conll")
    parser.add_argument("--kb", type=Path, required=True)
    parser.add_argument("--model", help="by default the bundled starter")
    parser.add_argument("--nlpeople", help="a model of that recipe on the same encoder")
    arguments = parser.parse_args()
    systems = {
        "without knowledge": partial(spanlore.load, arguments.model),
        "with knowledge": partial(spanlore.load, arguments.model, kb=arguments.kb),
    }
    if arguments.nlpeople:
        systems["NLPeople"] = partial(two_members, arguments.nlpeople, arguments.kb)
    for name in ("en_dev", "en_dev_typos"):
        texts = [each.text for each in spanlore.read(arguments.data / f"{name}.conll")]
        # The systems take turns, so that a slow minute hits them all.
        rounds = [[rate(load, texts) for load in systems.values()] for _ in range(ROUNDS)]
        medians = dict(zip(systems, map(statistics.median, zip(*rounds, strict=True)), strict=True))
        for system, median in medians.items():
            ratio = medians["with knowledge"] / median
            print(f"{name:<14}{system:<20}{median:5.0f} sentences/s, ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
