"""The starter's accuracy: on words, on raw strings, in int8, and on text with no names.

python benchmarks/starter.py DATA --kb kb --trained runs/starter
"""

import argparse
import re
import tempfile
from pathlib import Path

import spanlore
from spanlore import Document
from spanlore.corpus.noise import with_typos
from spanlore.scoring.outcomes import calibration_error, judged
from spanlore.text.groups import group_of

NAME_GROUPS = {"PER", "LOC", "GRP"}


def as_typed(document):
    """The sentence as a string with ordinary spacing: "ana 's ( new )" becomes "ana's (new)"."""
    return Document(re.sub(r" (?=[.,:;!?%)\]]|['’]s\b)|(?<=[(\[$]) ", "", document.text))


def report(name, gold, predicted):
    scores = spanlore.evaluate(gold, predicted)
    low, high = scores.intervals["macro"]
    print(
        f"{name:<34}macro-F1 {100 * scores.macro.f1:.1f} ({100 * low:.1f} to {100 * high:.1f}), "
        f"micro-F1 {100 * scores.micro.f1:.1f}, unlabelled F1 {100 * scores.unlabelled.f1:.1f}"
    )


def changed(clean, noisy):
    before, after = ([e.text for d in each for e in d.entities] for each in (clean, noisy))
    return sum(a != b for a, b in zip(before, after, strict=True)) / len(before)


def calibration(name, gold, predicted):
    error = calibration_error(*judged(gold, predicted))
    print(f"{name:<34}expected calibration error {error:.3f}")


def false_alarms(name, model, texts):
    alarms = sum(
        any(group_of(entity.label) in NAME_GROUPS for entity in document.entities)
        for document in model.tag_many(texts)
    )
    print(f"{name:<34}{alarms} of {len(texts)} ({alarms / len(texts):.1%}) get a PER, LOC or GRP")


def on_prose(model, gold):
    """WikiGold has other types, so this asks how many of its names are found at their edges."""
    predicted = list(model.tag_many(map(as_typed, gold)))
    score = spanlore.evaluate(gold, predicted, resamples=0).unlabelled
    print(f"{'WikiGold, unlabelled':<34}precision {score.precision:.1%}, recall {score.recall:.1%}")


def against_float(trained, kb, dev, int8):
    with tempfile.TemporaryDirectory() as folder:
        spanlore.export(trained, precision="float", output=folder)
        floats = list(spanlore.load(folder, kb=kb).tag_many(dev))
    report("en_dev, float", dev, floats)
    kept = spanlore.evaluate(floats, int8, resamples=0).micro.recall
    print(f"int8 keeps {kept:.1%} of the float model's entities, with edges and type")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with multiconer2/ and formats/")
    parser.add_argument("--model", help="by default the bundled starter")
    parser.add_argument("--trained", help="the model's training folder, to compare with float")
    parser.add_argument("--kb", help="by default none")
    parser.add_argument("--fast", action="store_true")
    arguments = parser.parse_args()
    model = spanlore.load(arguments.model, kb=arguments.kb, fast=arguments.fast)

    dev = spanlore.read(arguments.data / "multiconer2" / "en_dev.conll")
    report("en_dev, as words", dev, int8 := list(model.tag_many(dev)))
    report("en_dev, with ordinary spacing", dev, model.tag_many(map(as_typed, dev)))
    typos = spanlore.read(arguments.data / "multiconer2" / "en_dev_typos.conll")
    report("en_dev_typos", typos, misspelt := list(model.tag_many(typos)))
    for typo in ("two-edits", "phonetic", "spaces"):
        noisy = list(with_typos(dev, 1, 1, typo))
        report(f"{typo}, in {changed(dev, noisy):.0%} of names", noisy, model.tag_many(noisy))
    calibration("en_dev", dev, int8)
    calibration("en_dev_typos", typos, misspelt)
    if arguments.trained:
        against_float(arguments.trained, arguments.kb, dev, int8)

    wikigold = spanlore.read(arguments.data / "formats" / "wikigold.conll.txt")
    on_prose(model, wikigold)
    ordinary = spanlore.read(Path(__file__).with_name("ordinary_sentences.txt"), labelled=False)
    false_alarms("ordinary_sentences.txt", model, ordinary)
    wnut = spanlore.read(arguments.data / "formats" / "wnut17_dev.conll")
    for name, gold in (("WikiGold", wikigold), ("WNUT17 dev", wnut)):
        nameless = [as_typed(each) for each in gold if not each.entities]
        false_alarms(f"{name}, no gold entity", model, nameless)


if __name__ == "__main__":
    main()
