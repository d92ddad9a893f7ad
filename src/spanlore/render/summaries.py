"""Summaries of data sets, side by side."""

from collections.abc import Callable, Mapping

from spanlore.corpus.statistics import Lengths, Summary
from spanlore.render.terminal import new_table, plain, rendered

_ROWS: dict[str, Callable[[Summary], object]] = {
    "sentences": lambda summary: summary.sentences,
    "sentences with no entity": lambda summary: summary.without_entities,
    "duplicates": lambda summary: summary.duplicates,
    "texts labelled in several ways": lambda summary: summary.conflicts,
    "entities": lambda summary: summary.entities,
    "words a sentence (median, 95%, most)": lambda summary: _lengths(summary.sentence_length),
    "words an entity (median, 95%, most)": lambda summary: _lengths(summary.entity_length),
}


def summaries_text(summaries: Mapping[str, Summary]) -> str:
    types = new_table(["type"], summaries)
    for label in dict.fromkeys(label for each in summaries.values() for label in each.types):
        types.add_row(plain(label), *(str(each.types.get(label, 0)) for each in summaries.values()))
    totals = new_table([""], summaries)
    for name, value in _ROWS.items():
        totals.add_row(name, *(str(value(each)) for each in summaries.values()))
    return f"{rendered(types)}\n{rendered(totals)}"


def _lengths(lengths: Lengths) -> str:
    return f"{lengths.median}, {lengths.p95}, {lengths.max}"
