"""What a taught model learnt, and which texts a person should label to improve it."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from spanlore.render.terminal import new_table, plain, rendered
from spanlore.text.document import Document
from spanlore.training.partial_labels import touches
from spanlore.training.teaching.checks import is_match
from spanlore.training.teaching.labelling import is_junk, is_sure, score_of

REPORT, TO_LABEL = "report.txt", "to-label.json"

_NEW_NAMES, _DOUBTED_NAMES, _TEXTS = 5, 20, 100
_FEW = 10  # A type with fewer sure examples is hardly learnt.


def report_text(first: Sequence[Document], last: Sequence[Document], labels: Sequence[str]) -> str:
    """`first` has the texts as rules, catalogue and base model tagged them, `last` as taught."""
    before = [entity for document in first for entity in document.entities]
    known = {each.text.lower() for each in before if is_match(each)}
    matched = Counter(each.label for each in before if is_match(each))
    sure = Counter(each.label for each in before if is_sure(each))
    found = defaultdict[str, Counter[str]](Counter)
    for entity in (each for document in last for each in document.entities):
        found[entity.label][entity.text.lower()] += 1

    table = new_table(["type", "commonest new names"], ["matched", "found now"])
    for label in labels:
        new = [name for name, _ in found[label].most_common() if name not in known][:_NEW_NAMES]
        counts = f"{matched[label]:,}", f"{found[label].total():,}"
        table.add_row(plain(label), plain(", ".join(new)), *counts)
    had = sum(any(map(is_match, each.entities)) for each in first)
    has = sum(bool(each.entities) for each in last)
    parts = [
        f"Of {len(first):,} texts, rules and catalogues matched {had:,}. The model now finds "
        f"entities in {has:,}.\n",
        rendered(table, to_stdout=False),
    ]
    if rare := [label for label in labels if sure[label] < _FEW]:
        parts.append(f"These types had few examples. Give them more names: {', '.join(rare)}.\n")
    if doubted := doubted_names(first)[:_DOUBTED_NAMES]:
        parts.append(
            "These names of the catalogue seem to be ordinary words, and were not taught. With "
            "--kb they still match,\nunless you remove them or add to the types file:\n"
            f"never = {json.dumps(doubted, ensure_ascii=False)}\n"
        )
    return "\n".join(parts)


def doubted_names(tagged: Sequence[Document]) -> list[str]:
    """The catalogue's names whose matches are mostly junk, the commonest first."""
    matches = [each for document in tagged for each in document.entities if each.source == "entry"]
    uses = Counter(each.text.lower() for each in matches)
    junk = Counter(each.text.lower() for each in matches if is_junk(each))
    return [name for name, count in junk.most_common() if 2 * count > uses[name]]


def worth_labelling(
    first: Sequence[Document], last: Sequence[Document], uses: Mapping[str, int]
) -> list[Document]:
    """The texts whose doubtful names are commonest. Each brings a name that no earlier one has.

    A name is doubtful if the model is unsure of it, or has let go of a match. `uses` counts how
    often each text occurs.
    """
    doubts = [_doubts(*pair) for pair in zip(first, last, strict=True)]
    totals = Counter[str]()
    for document, own in zip(last, doubts, strict=True):
        totals.update(dict.fromkeys(own, uses[document.text]))

    def worth(at: int) -> float:
        each = (doubt * math.log1p(totals[name]) for name, doubt in doubts[at].items())
        return max(each, default=0)

    chosen, seen = [], set[str]()
    for at in sorted(range(len(last)), key=worth, reverse=True):
        if doubts[at] and (name := max(doubts[at], key=doubts[at].__getitem__)) not in seen:
            chosen.append(last[at])
            seen.add(name)
    return chosen[:_TEXTS]


def _doubts(first: Document, last: Document) -> dict[str, float]:
    lost = (e for e in first.entities if not is_junk(e) and not touches(e, last.entities))
    doubts = {each.text.lower(): score_of(each) / 2 for each in lost}
    return doubts | {each.text.lower(): 1 - score_of(each) for each in last.entities}
