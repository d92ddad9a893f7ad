"""Draw the README's plot from what `peers.py` measured. It needs matplotlib.

python benchmarks/peers_plot.py runs/peers/results.json docs/peers.svg
"""

import argparse
import json
from pathlib import Path

from matplotlib import pyplot

NAMES = {
    "ours, with knowledge": "Spanlore with knowledge",
    "ours": "Spanlore",
    "classifier_with_our_rates": "transformers, our rates",
    "classifier": "transformers, its defaults",
    "spacy_ner": "spaCy",
    "marker": "SpanMarker, barely trained",
}
PANELS = {
    "en_dev": ("macro-F1", "%.1f"),
    "en_dev_typos": ("macro-F1, names misspelt", "%.1f"),
    "sentences/s": ("sentences a second", "%.0f"),
}
OURS, PEER = "#2f6f9f", "#b4bcc4"


def plot(results):
    figure, panels = pyplot.subplots(1, len(PANELS), figsize=(9, 2.3), sharey=True, layout="tight")
    colours = [OURS if system.startswith("ours") else PEER for system in NAMES]
    for panel, (measure, (title, form)) in zip(panels, PANELS.items(), strict=True):
        bars = panel.barh(NAMES.values(), [results[each][measure] for each in NAMES], color=colours)
        panel.bar_label(bars, fmt=form, padding=3)
        panel.set_title(title, loc="left", fontsize="medium", fontweight="bold")
        panel.margins(x=0.2)
        panel.tick_params(length=0, labelbottom=False)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[1].set_xlim(panels[0].get_xlim())
    panels[0].invert_yaxis()
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    plot(json.loads(arguments.results.read_text())).savefig(arguments.picture)
