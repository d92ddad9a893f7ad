import json

import pytest
from support.toy import found

import spanlore
from spanlore import SpanloreError

TEXT, ENTITIES = "\U0001f680 Ana Reis left", [("Ana Reis", "PER")]
SPAN = {"start": 2, "end": 10, "label": "PER"}
TAGS = ["O", "B-PER", "I-PER", "O"]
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
        {"words": TEXT.split(), "ner": ["O", "B-PER ", "I- PER", " O"]},
        {"words": TEXT.split(), "chunks": ["O", "B-NP", "I-NP", "B-VP"], "bio": TAGS},
        {"tokenized_text": TEXT.split(), "ner": [[1, 2, "PER"]], "labels": ["PER", "LOC"]},
        {"text": TEXT, "ner": [VALUE], "annotation_id": 3},
        {"text": TEXT, "label": [], "people": [VALUE], "more": [VALUE], "annotation_id": 3},
        {"text": TEXT, "label": ["news"], "ents": [SPAN], "predicted": [SPAN | {"end": 5}]},
        {"text": TEXT, "annotations": [{"start_offset": 3, "end_offset": 11, "label": "PER"}]},
        {"text": TEXT, "entities": [SPAN, SPAN | {"label": "PER "}, SPAN | {"start": 1}]},
        {"text": TEXT, "entities": [SPAN | {"start": 2.0, "end": 10.0}]},
        [TEXT, {"entities": [[2, 10, "PER"]]}],
        {"data": {"text": TEXT}, "completions": [annotation(VALUE), {"skipped": True}]},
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
        (lines({"text": "ana", "label": [[0, 1.5, "X"]]}), "is no span"),
        (lines({"text": "ana", "annotations": [SPAN | {"label": 7}]}), "number 7 for a label"),
        (lines({"text": TEXT, "a": [SPAN], "b": [SPAN]}), "could be under 'a' or 'b'"),
        (lines({"tokenized_text": ["a"], "ner": [[0, 1, "X"]]}), "within its 1 words"),
        (lines({"words": ["a"], "ner": [3]}), "by name"),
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


@pytest.mark.parametrize(
    ("record", "names"),
    [
        ({"text": "🚀🚀 Ana Reis left Porto", "label": [[5, 13, "X"]]}, ["Ana Reis"]),
        ({"text": "🚀🚀 Ana Reis left Porto", "label": [[3, 11, "X"]]}, ["Ana Reis"]),
        ({"text": "Ana 🚀🚀 Porto", "label": [[0, 3, "X"], [9, 14, "X"]]}, ["Ana", "Porto"]),
        ({"text": "🚀李明在北京", "label": [[2, 4, "X"]], "Comments": []}, ["李明"]),
        ({"text": "🚀李明在北京", "label": [[1, 3, "X"]]}, ["李明"]),
    ],
)
def test_offsets_in_utf16_units_are_told_from_code_points(file, record, names):
    (document,) = spanlore.read(file("a.jsonl", lines(record)))
    assert [entity.text for entity in document.entities] == names


@pytest.mark.parametrize(
    "partial",
    [
        {"text": "unread", "label": [], "Comments": []},
        {"text": "unread", "entities": [], "relations": [], "Comments": []},
        {"text": "unread", "labels": [], "annotation_approver": None},
        {"text": TEXT, "spans": [SPAN], "answer": "accept", "_view_id": "ner"},
        {"text": TEXT, "spans": [SPAN | {"score": 0.5}], "answer": "accept"},
        task(annotation(VALUE)) | {"data": {"text": "/data/upload/3/b5-notes.txt"}},
        {"text": "s3://corpus/notes.txt", "label": [VALUE], "annotation_id": 1},
    ],
)
def test_what_may_be_labelled_in_part_is_left_out_and_counted(file, caplog, partial):
    whole = {"text": TEXT, "spans": [SPAN], "answer": "accept", "_view_id": "ner_manual"}
    approved = {"text": "none here", "labels": [], "annotation_approver": "admin"}
    documents = spanlore.read(file("a.jsonl", lines(partial, whole, partial, approved)))
    assert [found(document) for document in documents] == [ENTITIES, []]
    assert "left out 2 records" in caplog.text


def test_a_labelled_file_with_no_entity_gets_a_warning(file, caplog):
    path = file("a.jsonl", lines({"text": "ana", "people": ["ana"]}))
    spanlore.read(path, labelled=False)
    assert not caplog.text
    spanlore.read(path)
    assert "a.jsonl has no entity at all" in caplog.text


@pytest.mark.parametrize("name", ["a.json", "no-extension"])
@pytest.mark.parametrize(
    ("saved", "texts"),
    [
        ('{\r\n  "text": "a",\r\n  "n": [1]\r\n}\r\n', ["a"]),
        ('{"id": 1,\n "text": "a"}\n\n{\n"text": "b"\n}', ["a", "b"]),
        ('["a", "b", null]', ["a", "b", ""]),
        ('[\n "a"\n]', ["a"]),
        ('["a", {"entities": []}]\n["b", {"entities": []}]\n', ["a", "b"]),
        ('{"tokens": [], "text": 5}\n{"tokens": ["a"], "text": 5}', ["5", "a"]),
        ('{"title": "Aspirin", "text": NaN}', [""]),
    ],
)
def test_texts_however_the_json_is_laid_out(file, name, saved, texts):
    assert [each.text for each in spanlore.read(file(name, saved), labelled=False)] == texts


def test_a_fault_in_an_indented_object_is_named_with_its_line(file):
    with pytest.raises(SpanloreError, match=r"a.json:6: not valid JSON"):
        spanlore.read(file("a.json", '{\n"text": "a"\n}\n{\n"text": "b"\n"n": 1}'))


def test_a_source_and_value_are_kept_unless_they_are_another_tools(file):
    ours = {"start": 0, "end": 3, "text": "7pm", "label": "time"}
    exact = ours | {"source": "pattern", "value": "19:00"}
    records = [{"text": "7pm", "entities": [e]} for e in (exact, exact | {"source": "prodigy"})]
    documents = spanlore.read(file("a.json", json.dumps(records)))
    assert [each.entities[0].to_dict() for each in documents] == [exact, ours]
