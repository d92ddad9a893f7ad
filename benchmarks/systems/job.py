"""One job of `peers.py`, run in the environment of one system.

A system is a module beside this one, with `load(options)`, and for a peer `train(options)`.
`load` returns a function from lists of words to lists of tags.
"""

import argparse
import importlib
import json
import re
from pathlib import Path

from sentences import read


def train(system, options):
    system.train(options)


def start(system, options):
    system.load(options)([["eli", "lilly", "sued"]])


def tag(system, options):
    tagger = system.load(options)
    for name in options.sentences:
        words = [each["tokens"] for each in read(options, name)]
        records = [{"tokens": w, "ner_tags": t} for w, t in zip(words, tagger(words), strict=True)]
        path = options.folder / f"{name}.predicted.json"
        path.write_text(json.dumps(records), encoding="utf-8")
    # Unlike getrusage, this leaves out the memory of the process that started this one.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    (options.folder / "peak.json").write_text(json.dumps(int(peak[1]) / 1024))


if __name__ == "__main__":
    jobs = {"train": train, "start": start, "tag": tag}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system")
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--sentences", nargs="+")
    for name in ("--kb", "--trained"):
        parser.add_argument(name)
    for name in ("--fast", "--bf16"):
        parser.add_argument(name, action="store_true")
    options = parser.parse_args()
    options.model = options.folder / options.system
    jobs[options.job](importlib.import_module(options.system), options)
