"""An evaluation as one HTML file that loads nothing, in which every count leads to its examples."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

from spanlore.knowledge.kb import KnowledgeBase
from spanlore.render.entities import template
from spanlore.render.examples import (
    CSV_HEADER,
    STANDINGS,
    Example,
    confusion_name,
    examples_of,
    group_name,
)
from spanlore.render.summaries import links_note, verdict
from spanlore.scoring.evaluation import Evaluation
from spanlore.scoring.outcomes import Kind, Outcome, confusions
from spanlore.text.groups import group_of
from spanlore.text.markup import hue_of

MAX_MATRIX = 80  # Types.
MAX_CORRECT = 100  # Correct entities of one type, language and so on. Errors are all kept.
_MEANINGS = {
    Kind.MISSED: "nothing was predicted on a gold entity",
    Kind.SPURIOUS: "a prediction touches no gold entity",
    Kind.WRONG_EDGES: "a prediction starts or ends elsewhere",
    Kind.WRONG_TYPE: "the edges are right and the type is not",
}


def report_lines(
    title: str, scores: Evaluation, judged: Sequence[Outcome], kbs: Sequence[KnowledgeBase]
) -> Iterator[str]:
    """The report, in chunks. Its tables are plain HTML, and a script lists the examples."""
    examples, cells = list(examples_of(judged, kbs)), confusions(judged)
    frequent = sorted(scores.types, key=lambda label: -scores.types[label].support)[:MAX_MATRIX]
    errors = [each for each in examples if each.outcome.kind != Kind.CORRECT]
    return template("report.html.jinja").generate(
        title=title,
        scores=scores,
        meanings=_MEANINGS,
        errors=Counter(
            (name, value) for each in errors for name, own in each.facets().items() for value in own
        ),
        standings=STANDINGS if kbs else (),
        by_standing=Counter((each.standing, each.outcome.kind) for each in examples),
        cells=cells,
        ranked=confusions(each for each in judged if each.kind == Kind.WRONG_TYPE).most_common(),
        labels=sorted(frequent, key=lambda label: (group_of(label), label)),
        groups=list(map(group_name, scores.coarse.types if scores.coarse else ())),
        data=_data(examples),
        link=_link,
        confusion_name=confusion_name,
        group_name=group_name,
        hue_of=hue_of,
        verdict=verdict,
        links_note=links_note,
    )


def _data(examples: Sequence[Example]) -> Iterator[str]:
    """The examples as one JSON object, in chunks.

    Examples with the same facets share a bucket, which keeps the file small and filtering quick.
    """
    buckets: dict[str, int] = {}
    totals: Counter[int] = Counter()
    yield f'{{"header":{_json(CSV_HEADER)},"examples":['
    for at, example in enumerate(examples):
        bucket = buckets.setdefault(_json(example.facets()), len(buckets))
        totals[bucket] += 1
        if example.outcome.kind != Kind.CORRECT or totals[bucket] <= MAX_CORRECT:
            yield (",\n" if at else "\n") + _json(example.record() | {"bucket": bucket})
    yield f'],\n"buckets":[{",".join(buckets)}],"totals":{_json(list(totals.values()))}}}'


def _json(value: object) -> str:
    """JSON that cannot end the script element around it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")


def _link(**filters: str) -> str:
    """The address of the list of examples with these filters set."""
    return "#" + urlencode({"kind": "errors"} | filters)
