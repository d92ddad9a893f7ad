import json

import pytest
from support.toy import found

import spanlore
from spanlore import SpanloreError

TEXT, ENTITIES = "\U0001f680 Ana Reis left", [("Ana Reis", "PER")]
SPAN = {"start": 2, "end": 10, "label": "PER"}
VALUE = {"start": 2, "end": 10, "text": "Ana Reis", "labels": ["PER"]}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def task(*annotations):
    return {"id": 4, "data": {"text": TEXT}, "annotations": list(annotations)}


def annotation(value, **fields):
    return {"result": [{"type": "labels", "value": value}, {"type": "relation"}]} | fields


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "entities": [SPAN]},
        {"text": TEXT, "entities": [SPAN | {"start": 1, "end": 11}]},
        {"tokens": TEXT.split(), "tags": ["O", "B-PER", "I-PER", "O"]},
        {"text": TEXT, "words": TEXT.split(), "ner_tags": ["O", "B-PER", "L-PER", "O"]},
        {"text": TEXT, "label": [[2, 10, "PER"]], "Comments": []},
        {"data": TEXT, "labels": [[2, 10, "PER"]]},
        {"text": TEXT, "entities": [{"start_offset": 2, "end_offset": 10, "label": "PER"}]},
        {"text": TEXT, "spans": [SPAN], "tokens": [{"text": "x"}], "answer": "accept"},
        {"text": TEXT, "label": [VALUE]},
        task(annotation(VALUE)),
        task(annotation(VALUE | {"start": 3, "end": 11})),
        task(annotation(VALUE), {"result": [], "was_cancelled": True}),
        task(annotation(VALUE, ground_truth=True), {"result": []}),
    ],
)
@pytest.mark.parametrize("save", [lines, lambda record: json.dumps([record], indent=1)])
def test_every_shape_gives_the_same_entities(file, record, save):
    (document,) = spanlore.read(file("a.json", save(record)))
    assert (document.text, found(document)) == (TEXT, ENTITIES)


def test_only_accepted_answers_are_labels_but_every_text_is_tagged(file, caplog):
    answers = [{"text": answer, "answer": answer} for answer in ("accept", "reject", "ignore")]
    path = file("a.jsonl", lines(*answers, task()))
    assert [document.text for document in spanlore.read(path)] == ["accept"]
    assert "left out 3 records" in caplog.text
    assert len(spanlore.read(path, labelled=False)) == 4


def test_bom_crlf_and_blank_lines_make_no_difference(file):
    clean = lines({"text": TEXT, "entities": [SPAN]}, {"text": "b"})
    saved = "\ufeff\r\n" + clean.replace("\n", " \r\n\r\n").rstrip()
    assert spanlore.read(file("saved", saved)) == spanlore.read(file("a.jsonl", clean))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (lines({"text": "ana", "label": [[0, 9, "PER"]]}), "0-9 is empty or does not lie within"),
        (lines({"text": "ana reis", "label": [[0, 8, "A"], [4, 8, "B"]]}), "overlap"),
        (lines({"text": "ana reis", "entities": [SPAN | {"end": 5, "text": "ana"}]}), "says 'ana'"),
        (lines({"text": "ana", "entities": [{"start": 0}]}), "is no span"),
        (lines({"text": "ana", "entities": {"PER": "ana"}}), "must be a list"),
        (lines({"tokens": ["a", "b"], "tags": ["O"]}), "2 words and 1 tags"),
        (lines({"tokens": ["a"], "ner_tags": [3]}), "by name"),
        (lines({"text": "a", "word_offsets": [[0, 5]]}), "word_offsets"),
        (lines({"title": "ana"}), "--column"),
        (lines({"text": "\ud800"}), "lone surrogate"),
        (lines("ana"), "a record is an object"),
        ('{"text": "ana"\n', "not valid JSON"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_line(file, line, message):
    with pytest.raises(SpanloreError, match=f"a.jsonl:2: .*{message}"):
        spanlore.read(file("a.jsonl", lines({"text": "fine"}) + line))


def test_a_fault_in_an_array_is_named_with_its_line_and_position(file):
    text = '[\n{"text": "a"},\n\n {"text": "b", "label": [[0, 7, "X"]]}]'
    with pytest.raises(SpanloreError, match=r"a.json:4 \(record 2\)"):
        spanlore.read(file("a.json", text))
