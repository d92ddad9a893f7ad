"""How many names find an entry with and without inflected look-ups, and what that costs.

python benchmarks/inflections.py DATA/multiconer2/uk_dev.conll --show 20
"""

import argparse
import random
import time
from pathlib import Path

import spanlore
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.linking.evidence import MAX_DESCRIBED
from spanlore.linking.linker import ENCYCLOPAEDIA, Linker
from spanlore.text.document import words_and_spans

SAMPLE = 2000
OTHER_WIDTHS = (1, 2, 3)


def sampled_names(documents):
    """Gold mentions, and runs of words that touch none."""
    gold, others = [], []
    for document in documents:
        offsets, spans = words_and_spans(document)
        words = [document.text[start:end] for start, end in offsets]
        gold += [" ".join(words[span.first : span.last + 1]) for span in spans]
        taken = {at for span in spans for at in range(span.first, span.last + 1)}
        others += [
            " ".join(words[at : at + width])
            for width in OTHER_WIDTHS
            for at in range(len(words) - width + 1)
            if taken.isdisjoint(range(at, at + width))
        ]
    return [random.Random(0).sample(each, min(SAMPLE, len(each))) for each in (gold, others)]


def best_entries(kb, names, lang, inflects):
    """The title of each name's first entry, or None, and the CPU milliseconds of a look-up."""
    sources = Linker([KnowledgeBase.open(kb)], cache_size=0).encyclopaedias
    effort = lang, ENCYCLOPAEDIA.edits, MAX_DESCRIBED, not inflects
    started = time.process_time()
    found = [sources.candidates(name, *effort) for name in names]
    took = 1000 * (time.process_time() - started) / len(names)
    return [next((each.link.title for each in own if each.link), None) for own in found], took


def share(titles):
    return f"{100 * sum(map(bool, titles)) / len(titles):.1f}"


def report(path, kb, lang, show):
    documents = list(spanlore.read(path))
    lang, cells, changes = lang or documents[0].lang, [], []
    for names in sampled_names(documents):
        before, after = (best_entries(kb, names, lang, inflects) for inflects in (False, True))
        cells += [f"{share(before[0])} → {share(after[0])}", f"{before[1]:.2f} → {after[1]:.2f}"]
        rows = zip(names, before[0], after[0], strict=True)
        changes += [f"  {name}: {old} → {new}" for name, old, new in rows if old != new][:show]
    print(f"| `{path.stem}` | {' | '.join(cells)} |", *changes, sep="\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--kb", type=Path, default=Path("builtin"))
    parser.add_argument("--lang", help="for files that name no language")
    parser.add_argument("--show", type=int, default=0, help="changed answers to print")
    arguments = parser.parse_args()
    print("| file | mentions, % | ms | other spans, % | ms |\n|---|---|---|---|---|")
    for file in arguments.files:
        report(file, arguments.kb, arguments.lang, arguments.show)
