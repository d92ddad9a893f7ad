"""Train two peers on Spanlore's augmented data, then score and measure all three. Linux only.

python benchmarks/peers.py DATA/multiconer2 --fixed-types runs/fixed-types --output runs/peers

Each system gets an environment of its own. Run it again to go on after the last finished step.
"""

import argparse
import json
import random
import statistics
import subprocess
import time
import venv
from functools import partial
from pathlib import Path

import spanlore
from spanlore.corpus.noise import with_typos
from spanlore.corpus.tags import tags_from_spans
from spanlore.text.document import words_and_spans
from spanlore.training.batches import augmented, training_sentences
from spanlore.training.recipe_files import load_system

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = {
    "spacy_ner": ["spacy==3.8.21"],
    "classifier": ["torch==2.13.0", "transformers==5.27.1", "accelerate"],
    "ours": [ROOT, "--constraint", ROOT / "constraints.txt"],
}
TYPOS = ("two-edits", "phonetic", "spaces")
DEV_SETS = ("en_dev", "en_dev_typos", *TYPOS)
STARTS = 5


def record_of(words, spans):
    return {"tokens": list(words), "ner_tags": tags_from_spans(spans, len(words))}


def write_data(data, output):
    """Words and tags as JSON. `train` is every epoch of the recipe `starter`, as it augments it."""
    recipe = load_system("starter", {"context": "none"}).first
    given = spanlore.read(data / "en_train.conll") + spanlore.read(
        ROOT / "starter-data/everyday.jsonl"
    )
    chance = random.Random(recipe.seed)
    chance.shuffle(given)
    cut, dev = round(recipe.dev_share * len(given)), spanlore.read(data / "en_dev.conll")
    parts = {"held_out": given[:cut], "en_dev": dev}
    parts["en_dev_typos"] = spanlore.read(data / "en_dev_typos.conll")
    parts |= {typo: with_typos(dev, 1, 1, typo) for typo in TYPOS}
    records = {
        name: [record_of(each.words, words_and_spans(each)[1]) for each in part]
        for name, part in parts.items()
    }
    sentences = list(training_sentences(given[cut:])) * recipe.epochs
    changed = augmented(sentences, recipe, {}, chance)
    records["train"] = [record_of(each.words, each.spans) for each, _ in changed]
    for name, own in records.items():
        (output / f"{name}.json").write_text(json.dumps(own), encoding="utf-8")


def install(system, folder):
    """The megabytes that a system's packages add to an empty environment."""

    def megabytes():
        return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6

    venv.create(folder, with_pip=True, clear=True)
    empty = megabytes()
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, *PACKAGES[system]], check=True)
    return megabytes() - empty


def run(python, *arguments):
    """The seconds that one job takes in a new process."""
    started = time.perf_counter()
    subprocess.run([python, ROOT / "benchmarks/systems/job.py", *map(str, arguments)], check=True)
    return time.perf_counter() - started


def measure(job, output, title):
    """The predictions on `en_dev` are kept, for `spanlore evaluate --against`."""
    job("tag", "--sentences", *DEV_SETS)
    figures = {}
    for name in DEV_SETS:
        pair = (spanlore.read(output / f"{each}.json") for each in (name, f"{name}.predicted"))
        scores = spanlore.evaluate(*pair)
        figures[name] = [100 * each for each in (scores.macro.f1, *scores.intervals["macro"])]
    (output / "en_dev.predicted.json").rename(output / f"{title}.json")
    figures["peak MB"] = json.loads((output / "peak.json").read_text())
    figures["cold start s"] = statistics.median(job("start") for _ in range(STARTS))
    return figures


def shown(figure):
    if isinstance(figure, list):
        return "{:.1f} ({:.1f} to {:.1f})".format(*figure)
    return f"{figure:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_train.conll")
    parser.add_argument("--fixed-types", required=True, help="a model of the recipe starter")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--system", action="append", choices=PACKAGES, help="by default all")
    parser.add_argument("--bf16", action="store_true", help="in training")
    given = parser.parse_args()
    output, saved = given.output, given.output / "results.json"
    output.mkdir(parents=True, exist_ok=True)
    write_data(given.data, output)
    results = json.loads(saved.read_text()) if saved.exists() else {}
    ours = {
        "fixed types": ["--trained", given.fixed_types],
        "--fast --no-kb": ["--fast"],
        "--no-kb": [],
        "default": ["--kb", "builtin"],
    }

    def record(title, figures):
        results.setdefault(title, {}).update(figures)
        saved.write_text(json.dumps(results, indent=2))

    for system in given.system or PACKAGES:
        environment = output / "environments" / system
        job = partial(run, environment / "bin/python", system, output)
        if system not in results:
            record(system, {"installed MB": install(system, environment)})
        if system != "ours" and "training s" not in results[system]:
            record(system, {"training s": job("train", *["--bf16"] * given.bf16)})
        for title, options in (ours if system == "ours" else {system: []}).items():
            if "en_dev" not in results.get(title, {}):
                record(title, measure(partial(job, *options), output, title.replace("--", "")))
    for title, figures in results.items():
        print(f"{title:<16}" + ", ".join(f"{name} {shown(each)}" for name, each in figures.items()))


if __name__ == "__main__":
    main()
