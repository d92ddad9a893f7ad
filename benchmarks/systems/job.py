"""One job of `peers.py`, run in the environment of one system.

A system is a module beside this one, with `train(options)`, `load(options)` and `BATCH_SIZES`.
`load` returns a function from lists of words and a batch size to lists of tags.
"""

import argparse
import importlib
import json
import re
import statistics
import time
from pathlib import Path

from sentences import read

ROUNDS, LONG_ROUND_SECONDS = 3, 60


def train(system, options):
    system.train(options)


def start(system, options):
    system.load(options)([["eli", "lilly", "sued"]], 1)


def tag(system, options):
    words = [each["tokens"] for each in read(options, options.sentences)]
    tags = system.load(options)(words, system.BATCH_SIZES[0])
    records = [{"tokens": w, "ner_tags": t} for w, t in zip(words, tags, strict=True)]
    (options.folder / "predicted.json").write_text(json.dumps(records), encoding="utf-8")
    # Unlike getrusage, this leaves out the memory of the process that started this one.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    (options.folder / "peak.json").write_text(json.dumps(int(peak[1]) / 1024))


def time_best_batch(system, options):
    words = [each["tokens"] for each in read(options, options.sentences)]

    def rate(size):
        tagger = system.load(options)  # Loaded anew, so that no word is cached.
        started = time.perf_counter()
        tagger(words, size)
        return len(words) / (time.perf_counter() - started)

    def median_rate(size):
        first = rate(size)
        if len(words) / first > LONG_ROUND_SECONDS:
            return first
        return statistics.median([first, *(rate(size) for _ in range(ROUNDS - 1))])

    best = max(map(median_rate, system.BATCH_SIZES))
    (options.folder / "rate.json").write_text(json.dumps(best))


if __name__ == "__main__":
    jobs = {"train": train, "start": start, "tag": tag, "time": time_best_batch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system")
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--sentences", default="en_dev")
    parser.add_argument("--seconds", type=float)
    for name in ("--kb", "--epochs", "--precision"):
        parser.add_argument(name)
    options = parser.parse_args()
    options.model = options.folder / options.system
    jobs[options.job](importlib.import_module(options.system), options)
