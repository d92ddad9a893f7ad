"""Draw the README's plot from what `peers.py` and `speed.py` measured. It needs matplotlib.

python benchmarks/peers_plot.py runs/peers/results.json runs/speed.json docs/peers.svg
"""

import argparse
import json
from pathlib import Path

from matplotlib import pyplot

OURS, PEER = "#2f6f9f", "#7b858f"
# Each point's title and colour, and its names in the two files.
POINTS = [
    ("Spanlore", OURS, "default", "default"),
    ("--no-kb", OURS, "--no-kb", "--no-kb"),
    ("--fast --no-kb", OURS, "--fast --no-kb", "--fast --no-kb"),
    ("transformers", PEER, "classifier", "pipeline, sorted by length"),
    ("spaCy", PEER, "spacy_ner", "spaCy, all cores"),
]


def plot(scores, rates):
    figure, panel = pyplot.subplots(figsize=(7, 3), layout="tight")
    for title, colour, scored, timed in POINTS:
        (score, low, high), rate = scores[scored]["en_dev"], rates[timed]
        panel.errorbar(rate, score, [[score - low], [high - score]], fmt="o", color=colour)
        panel.annotate(title, (rate, score), (7, 3), textcoords="offset points", color=colour)
    panel.set_xlabel("queries a second, on two cores")
    panel.set_ylabel("macro-F1 on en_dev")
    panel.margins(x=0.15)
    panel.set_xlim(left=0)
    panel.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scores", "rates", "picture"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    plot(*(json.loads(p.read_text()) for p in (given.scores, given.rates))).savefig(given.picture)
