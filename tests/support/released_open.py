"""A released model with the head `open-span`, and its answers. Run this file to write a new one.

PYTHONPATH=tests python -m support.released_open tests/promises/format-2/open-span
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import spanlore
from support import open_toy

TYPES = ["person", "city", "dish", "animal"]
TEXTS = ["They spoke of Ana Reis and kimchi today", "we like lisbon a lot", "So it was"]
SPANS = {"We like Paris in texas": (8, 13), "We feed a Jaguar today": (10, 16)}


def answered(model, kb):
    """Types by name have no scores here, since the decoder's constants are not in the folder."""
    answers = {}
    for name, fast in (("whole", False), ("fast", True)):
        plain, informed = (spanlore.load(model, kb=each, fast=fast) for each in (None, kb))
        links = [informed.link(text, [span], other_entries=1)[0] for text, span in SPANS.items()]
        answers[name] = {
            "labels": [
                [[e.text, e.label, round(e.score, 4)] for e in each.entities]
                for each in plain.tag_many(TEXTS)
            ],
            "types": [
                [[e.text, e.label] for e in each.entities]
                for each in plain.tag_many(TEXTS, types=TYPES)
            ],
            "links": [[[e.id, round(e.score, 4)] for e in (each, *each.others)] for each in links],
        }
    return answers


def write(output):
    """Everything is made under relative names, so that the folder records no path."""
    world = open_toy.write_world(Path("world"))
    spanlore.export(open_toy.train("trained", world), output="model")
    shutil.copytree("model", output / "model", ignore=shutil.ignore_patterns("*.lock"))
    shutil.copyfile(world.kb.with_suffix(".jsonl"), output / "entries.jsonl")
    text = json.dumps(answered("model", world.kb), indent=1)
    (output / "answers.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write(target)
