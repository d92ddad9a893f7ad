"""Types by name on CrossNER, MIT and English web text, with and without examples.

python benchmarks/open_types.py DATA --split test --spacy en_core_web_sm
"""

import argparse
import random
import statistics
from dataclasses import replace
from pathlib import Path

from open_sets import CROSSNER, MIT, by_spacy, micro_f1, read_set, types_of

import spanlore

EXAMPLES, DRAWS = 5, 3


def examples_of(dev, types, seed):
    """Each type with five random, distinct names from dev."""
    chance, entities = random.Random(seed), [e for document in dev for e in document.entities]
    shuffled = chance.sample(entities, len(entities))
    names = {label: dict.fromkeys(e.text for e in shuffled if e.label == label) for label in types}
    return {label: {"examples": list(own)[:EXAMPLES]} for label, own in names.items()}


def score(model, gold, types):
    return micro_f1(gold, model.tag_many(gold, types=types))


def seven_sets(model, data, split, draws):
    rows = {"by name": [], f"with {EXAMPLES} examples": []}
    for name in (*MIT, *CROSSNER):
        gold, dev = read_set(data, name, split), read_set(data, name, "dev")
        if split == "dev" and draws:  # The examples come from the other half.
            gold, dev = dev[::2], dev[1::2]
        alone, helped = rows.values()
        alone.append(score(model, gold, types_of(gold)))
        tables = [examples_of(dev, types_of(gold), seed) for seed in range(draws)]
        helped += [statistics.mean(score(model, gold, t) for t in tables)] if draws else []
    print(f"{'':<18}", *(f"{name[:7]:>7}" for name in (*MIT, *CROSSNER, "mean")))
    for title, scores in rows.items():
        if scores:
            print(f"{title:<18}", *(f"{each:7.1f}" for each in (*scores, statistics.mean(scores))))


def lower_case(document):
    entities = [replace(each, text=each.text.lower()) for each in document.entities]
    return replace(document, text=document.text.lower(), entities=entities)


def web_text(model, data, split, spacy):
    cased = read_set(data, "en_ewt", split)
    for title, gold in (("en_ewt", cased), ("en_ewt, lower case", list(map(lower_case, cased)))):
        predicted = model.tag_many(gold, types="person, organization, location")
        scores = spanlore.evaluate(gold, predicted)
        low, high = (100 * each for each in scores.intervals["micro"])
        theirs = f", spaCy {micro_f1(gold, by_spacy(spacy, gold)):.1f}" if spacy else ""
        print(f"{title}: {100 * scores.micro.f1:.1f} ({low:.1f} to {high:.1f}){theirs}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--model", help="by default the included one")
    parser.add_argument("--no-kb", action="store_true")
    parser.add_argument("--fast", action="store_true")
    parser.add_argument("--draws", type=int, default=DRAWS, help="of the examples")
    parser.add_argument("--spacy", metavar="PIPELINE", help="to compare with on web text")
    given = parser.parse_args()
    model = spanlore.load(given.model, kb=None if given.no_kb else "builtin", fast=given.fast)
    seven_sets(model, given.data, given.split, given.draws)
    web_text(model, given.data, given.split, given.spacy)


if __name__ == "__main__":
    main()
