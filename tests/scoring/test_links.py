import json
import re

import pytest

import spanlore
from spanlore.render.report import report_lines
from spanlore.render.summaries import evaluation_text
from spanlore.scoring.outcomes import outcomes

PARIS = {"id": "enwiki:en:Paris, Texas", "title": "Paris, Texas", "lang": "en"}
WITH_ITEM = PARIS | {"wikidata": "Q830149"}
UNSAID = object()


def record(*entries, text="a b c d e f", label="X"):
    """Each letter is an entity with the entry at its place, unless that is `...`."""
    entities = [
        {"start": 2 * at, "end": 2 * at + 1, "label": label}
        | ({} if entry is UNSAID else {"entry": entry})
        for at, entry in enumerate(entries)
        if entry is not ...
    ]
    return {"text": text, "entities": entities}


def evaluation(gold, predicted):
    return spanlore.evaluate([gold], [predicted], resamples=0)


@pytest.mark.parametrize(
    ("gold", "predicted", "is_right"),
    [
        (WITH_ITEM, WITH_ITEM | {"id": "other", "title": "Other"}, True),
        (WITH_ITEM, PARIS | {"wikidata": "Q90"}, False),
        (WITH_ITEM, PARIS, True),
        (PARIS, PARIS | {"id": "film"}, False),
        ({"title": "Paris, Texas"}, PARIS, True),
        ({"id": "Q830149"}, WITH_ITEM, True),
        ({"wikidata": "Q830149"}, PARIS, False),
        ("Q830149", WITH_ITEM, True),
        ("http://www.wikidata.org/entity/Q830149", WITH_ITEM, True),
        ("https://en.wikipedia.org/wiki/Paris%2C_Texas", PARIS, True),
        ("paris,_Texas", WITH_ITEM, True),
        ("enwiki:en:Paris, Texas", WITH_ITEM, True),
        ("Paris", WITH_ITEM, False),
        (17, PARIS | {"id": "17"}, True),
        (PARIS, "Paris, Texas", True),
    ],
)
def test_entries_match_by_item_or_else_id_or_else_title(gold, predicted, is_right):
    assert evaluation(record(gold), record(predicted, label="Y")).links.correct == is_right


def test_the_figures():
    gold = record("A", "B", "C", None, "NIL", UNSAID)
    predicted = record("A", "wrong", ..., None, "wrong", "not counted")
    assert evaluation(gold, predicted).to_dict()["links"] == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 3, "f1": 1 / 3, "support": 3, "predicted": 3}
        | {"correct": 1, "accuracy": 2 / 4, "found": 4}
    )


def test_a_link_needs_its_edges_but_not_the_same_spacing():
    def one(text, end):
        return {"text": text, "entities": [{"start": 0, "end": end, "label": "X", "entry": "A"}]}

    assert evaluation(one("a , b", 3), one("a, b", 2)).links.f1 == 1
    links = evaluation(one("a , b", 3), one("a, b", 4)).links
    assert (links.predicted, links.correct, links.found) == (1, 0, 0)


@pytest.mark.parametrize("entry", [UNSAID, None])
def test_gold_without_links_gets_no_scores_for_them(entry):
    scores = evaluation(record(entry), record(PARIS))
    assert scores.links is None
    assert "links" not in scores.to_dict()
    assert "link" not in evaluation_text(scores).lower()


def test_links_survive_a_file_and_reach_the_summary_and_the_report(tmp_path, file):
    given = file("gold.jsonl", json.dumps(record("Paris, Texas", "Q90", None)))
    spanlore.write(spanlore.read(given), tmp_path / "again.jsonl")
    gold = spanlore.read(tmp_path / "again.jsonl")
    predicted = spanlore.read(file("ours.jsonl", json.dumps(record(PARIS, None, None))))
    scores = spanlore.evaluate(gold, predicted, resamples=0)
    assert re.search(r"links\W+100.00\W+50.00\W+66.67", evaluation_text(scores))
    report = "".join(report_lines("test", scores, list(outcomes(gold, predicted)), []))
    for text in (evaluation_text(scores), report):
        assert "Link accuracy is 66.67 on the 3 gold" in text
