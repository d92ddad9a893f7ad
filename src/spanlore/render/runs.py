"""The tables that training and tuning end with."""

from collections.abc import Mapping, Sequence
from typing import Any

from spanlore.render.terminal import new_table, plain, rendered

Record = Mapping[str, Any]

_TWO_STAGES = (
    "Table 1. Span extraction: unlabelled F1",
    "Table 2. Entity classification: macro-F1",
)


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
