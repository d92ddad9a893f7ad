"""The included models on each language's dev set and on prose, and the multilingual one's speed.

python benchmarks/multilingual.py DATA --spacy pt=xx_ent_wiki_sm --spacy zh=zh_core_web_sm
"""

import argparse
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from open_sets import by_spacy, micro_f1, read_set
from speed import seconds

import spanlore
from spanlore.runtime.languages import LANGUAGES, with_lang

TRAINED = ("bn", "de", "en", "hi", "sv", "zh")
PROSE = {"de": "germeval", "pt": "pt_bosque", "zh": "zh_gsdsimp"}
PROSE_TYPES = "person, organization, location"
ROUNDS = 3


def dev_set(data, lang):
    return spanlore.read(data / "multiconer2" / f"{lang}_dev.conll")


def dev_scores(data, model):
    """`multi` is the twelve dev sets together."""
    models = [spanlore.load(model, kb=kb) for kb in (None, "builtin")]
    golds = {lang: [with_lang(each, lang) for each in dev_set(data, lang)] for lang in LANGUAGES}
    answers = [{lang: list(each.tag_many(own)) for lang, own in golds.items()} for each in models]
    for each in (golds, *answers):
        each["multi"] = [document for own in each.values() for document in own]
    rows = {}
    print("language  without the pack  with it")
    for lang, gold in golds.items():
        scores = [spanlore.evaluate(gold, each[lang]) for each in answers]
        rows[lang] = [100 * each.macro.f1 for each in scores]
        low, high = (100 * each for each in scores[1].intervals["macro"])
        print(f"{lang:<10}{rows[lang][0]:16.1f}{rows[lang][1]:9.1f} ({low:.1f} to {high:.1f})")
    others = [lang for lang in LANGUAGES if lang not in TRAINED]
    for title, langs in (("trained", TRAINED), ("others", others)):
        without, known = (statistics.mean(rows[lang][at] for lang in langs) for at in (0, 1))
        print(f"{title:<10}{without:16.1f}{known:9.1f}")


def prose_scores(data, model, split, pipelines):
    ner = spanlore.load(model, kb="builtin", types=PROSE_TYPES)
    for lang, name in PROSE.items():
        gold = read_set(data, name, split)
        ours = micro_f1(gold, ner.tag_many(gold, lang=lang))
        theirs = [micro_f1(gold, by_spacy(own, gold)) for code, own in pipelines if code == lang]
        print(f"{name} {split}: {ours:.1f}" + "".join(f", spaCy {each:.1f}" for each in theirs))
        if lang == "zh":  # Raw text is cut into characters, as the training data is.
            raw = [spanlore.Document(each.text, each.entities) for each in gold]
            print(f"{name} {split}, as raw text: {micro_f1(raw, ner.tag_many(raw, lang=lang)):.1f}")


def speed(data):
    """The models take turns, each loaded anew and with the pack."""
    runs = [("starter", "en"), ("multilingual", "en"), ("multilingual", "de")]
    texts = {lang: [each.text for each in dev_set(data, lang)] for _, lang in runs}
    rates, starts = {run: [] for run in runs}, {run: [] for run in runs}
    for model, lang in runs * ROUNDS:
        ner = spanlore.load(model, lang=lang)
        rates[model, lang].append(len(texts[lang]) / seconds(list, ner.tag_many(texts[lang])))
        command = [
            sys.executable,
            "-m",
            "spanlore",
            "tag",
            "--model",
            model,
            "--lang",
            lang,
            "lima",
        ]
        starts[model, lang].append(seconds(partial(subprocess.check_output, command)))
    for run in runs:
        rate, start = statistics.median(rates[run]), statistics.median(starts[run])
        print(f"{run[0]} on {run[1]}_dev: {rate:.0f} a second; a cold start {start:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", help="by default the included one for each language")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="of the prose")
    parser.add_argument("--spacy", action="append", default=[], metavar="LANG=PIPELINE")
    given = parser.parse_args()
    dev_scores(given.data, given.model)
    prose_scores(given.data, given.model, given.split, [each.split("=") for each in given.spacy])
    if not given.model:
        speed(given.data)


if __name__ == "__main__":
    main()
