"""The tables that `evaluate`, `data check`, `train` and `tune` end with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.table import Table

from spanlore.corpus.statistics import Lengths, Summary
from spanlore.render.terminal import new_table, plain, rendered
from spanlore.scoring.evaluation import Evaluation
from spanlore.scoring.links import LinkScore
from spanlore.scoring.measures import Difference, Score

_MODE = (
    "Exact match: an entity is right with its whole span and its type; unlabelled, with its span."
)

_ROWS: dict[str, Callable[[Summary], object]] = {
    "sentences": lambda summary: summary.sentences,
    "sentences with no entity": lambda summary: summary.without_entities,
    "duplicates": lambda summary: summary.duplicates,
    "texts labelled in several ways": lambda summary: summary.conflicts,
    "entities": lambda summary: summary.entities,
    "words a sentence (median, 95%, most)": lambda summary: _lengths(summary.sentence_length),
    "words an entity (median, 95%, most)": lambda summary: _lengths(summary.entity_length),
}

Record = Mapping[str, Any]

_TWO_STAGES = (
    "Table 1. Span extraction: unlabelled F1",
    "Table 2. Entity classification: macro-F1",
)


def evaluation_text(evaluation: Evaluation) -> str:
    """The breakdowns first, so that the totals are what stays on the screen."""
    verdicts = (verdict(*each) for each in evaluation.differences.items())
    links = [links_note(evaluation.links)] if evaluation.links else []
    return "\n".join([*map(rendered, _tables(evaluation)), _MODE, *links, *verdicts])


def links_note(links: LinkScore) -> str:
    """What the row of links means, and their accuracy."""
    return (
        "A link is right with its span and its entry. Link accuracy is "
        f"{_percent(links.accuracy)} on the {links.found:,} gold mention(s) whose span was found."
    )


def verdict(measure: str, gap: Difference) -> str:
    """How a system's F1 compares with another's, in a sentence."""
    low, high = (f"{100 * edge:+.2f}" for edge in gap.interval)
    better = "better" if gap.difference > 0 else "worse"
    return (
        f"{measure.capitalize()}-F1 is {100 * gap.difference:+.2f} from the other system's "
        f"{_percent(gap.other)} (95% interval {low} to {high}, p = {gap.p_value:.3f}): "
        + (f"this one is {better}." if gap.is_significant else "that may be chance.")
    )


def _tables(evaluation: Evaluation) -> Iterator[Table]:
    yield _scores("type", evaluation.types)
    if evaluation.coarse:
        yield _scores("group", {**evaluation.coarse.types, "macro": evaluation.coarse.macro})
    for title, parts in (("language", evaluation.languages), ("subset", evaluation.subsets)):
        if len(parts) > 1:
            yield _parts(title, parts)
    totals = new_table([f"{evaluation.sentences} sentences"], ["P", "R", "F1", "95% interval"])
    for name in ("macro", "micro", "unlabelled"):
        interval = " to ".join(map(_percent, evaluation.intervals.get(name, ())))
        totals.add_row(name, *_measures(getattr(evaluation, name)), interval)
    if evaluation.links:
        totals.add_row("links", *_measures(evaluation.links), "")
    yield totals


def _scores(title: str, scores: Mapping[str, Score]) -> Table:
    table = new_table([title], ["P", "R", "F1", "gold", "predicted"])
    for name, score in scores.items():
        table.add_row(plain(name), *_measures(score), str(score.support), str(score.predicted))
    return table


def _parts(title: str, parts: Mapping[str, Evaluation]) -> Table:
    table = new_table([title], ["macro-F1", "micro-F1", "unlabelled F1", "sentences"])
    for name, part in parts.items():
        figures = (_percent(score.f1) for score in (part.macro, part.micro, part.unlabelled))
        table.add_row(plain(name), *figures, str(part.sentences))
    return table


def _measures(score: Score) -> list[str]:
    return [_percent(value) for value in (score.precision, score.recall, score.f1)]


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"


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


def report_titles(stages: int) -> Sequence[str]:
    return [f"{title} on dev" for title in (_TWO_STAGES if stages == 2 else ["Macro-F1"])]


def reports_text(reports: Sequence[Record]) -> str:
    blocks = []
    for title, report in zip(report_titles(len(reports)), reports, strict=False):
        columns = list(report["scores"]["pooled"])
        table = new_table(["context"], [*map(plain, columns), "empty"])
        for row, scores in report["scores"].items():
            empty = f"{report['empty'][row]:.1%}" if row in report["empty"] else ""
            table.add_row(row, *(f"{100 * scores[column]:.2f}" for column in columns), empty)
        blocks.append("\n".join([title, rendered(table, wide=True).rstrip(), *report["collapsed"]]))
    return "\n\n".join(blocks)


def trials_text(trials: Sequence[Record]) -> str:
    keys = list(trials[0]["settings"])
    table = new_table(["stage", "context"], [*keys, "dev F1", ""])
    for trial in trials:
        table.add_row(
            trial["stage"] or "only",
            trial["context"],
            *(plain(trial["settings"][key]) for key in keys),
            "not finite" if trial["score"] is None else f"{100 * trial['score']:.2f}",
            "best" if trial["wins"] else "",
        )
    return rendered(table).rstrip()
