"""A model's macro-F1 on each language's dev set, with and without knowledge.

python benchmarks/multilingual.py DATA/multiconer2 --model runs/multi --kb kb
"""

import argparse
from pathlib import Path

import spanlore
from spanlore.runtime.loading import find_model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with en_dev.conll and the others")
    parser.add_argument("--model", required=True)
    parser.add_argument("--kb", type=Path, required=True)
    arguments = parser.parse_args()
    trained = find_model(arguments.model).manifest.member.run.languages
    models = [spanlore.load(arguments.model, kb=kb) for kb in (None, arguments.kb)]
    print("language  trained on  without  with knowledge")
    for path in sorted(arguments.data.glob("??_dev.conll")):
        gold, lang = spanlore.read(path), path.name[:2]
        without, known = (100 * spanlore.evaluate(gold, m.tag_many(gold)).macro.f1 for m in models)
        print(f"{lang:<10}{'yes' if lang in trained else 'no':<12}{without:7.1f}{known:16.1f}")


if __name__ == "__main__":
    main()
