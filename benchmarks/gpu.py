"""Speed and memory on a GPU. The large encoder has random weights, so no score is measured.

python benchmarks/gpu.py DATA/multiconer2
"""

import argparse
import gc
import json
import statistics
import tempfile
import time
from itertools import product
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

import spanlore
from spanlore.training.api import run_job
from spanlore.training.job import prepare_job
from spanlore.training.plan import plan_text, training_runs
from spanlore.training.recipe_files import load_system

RECIPES = ("clac-span", "accurate")
ROUNDS = 3


def write_random_encoder(name, folder, device):
    with torch.device(device):
        AutoModel.from_config(AutoConfig.from_pretrained(name)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)


def tagging_rate(texts, **options):
    """The first round warms the device. Loading anew empties the memory of repeats."""
    rates = []
    for _ in range(1 + ROUNDS):
        model, started = spanlore.load("starter", threads=2, **options), time.perf_counter()
        list(model.tag_many(texts))
        rates.append(len(texts) / (time.perf_counter() - started))
    return statistics.median(rates[1:])


def time_recipe(recipe, train, dev, encoder, arguments):
    """One epoch. Its seconds are those of the steps alone, without dev and checkpoints."""
    settings = {"epochs": 1, "min_steps": 0, "export": "none", "allow_unseen_types": True}
    train = train[: arguments.steps * load_system(recipe, settings).first.batch_size]
    job = prepare_job(train, dev[:50], recipe, encoder, settings, None)
    output = encoder.with_name(recipe)
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    run_job(job, output, arguments.device, resume=False)
    rate = len(train) / json.loads((output / "epochs.jsonl").read_text())["seconds"]
    peak = torch.cuda.max_memory_allocated() / 1e9
    print(f"{recipe}: trains on {rate:.0f} sentences/s, with a peak of {peak:.1f} GB.")
    print("  Dry run:", plan_text(job, training_runs(job.system), output).splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_train.conll")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-large")
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    train = list(spanlore.read(arguments.data / "en_train.conll"))
    dev = list(spanlore.read(arguments.data / "en_dev.conll"))
    texts = [each.text for each in dev]
    for device, kb in product((arguments.device, "cpu"), ("builtin", None)):
        rate = tagging_rate(texts, device=device, kb=kb)
        print(f"starter on {device} with kb={kb}: tags {rate:.0f} sentences/s.")
    with tempfile.TemporaryDirectory() as folder:
        encoder = Path(folder, "encoder")
        write_random_encoder(arguments.encoder, encoder, arguments.device)
        for recipe in RECIPES:
            time_recipe(recipe, train, dev, encoder, arguments)


if __name__ == "__main__":
    main()
