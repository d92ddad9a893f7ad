import csv
import datetime
import gzip
import json
import lzma

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toy import found

import spanlore
from spanlore import Document, Entity, SpanloreError
from spanlore.corpus.tags import spans_from_tags

WORDS = st.sampled_from(
    ["ana", "#", "#tbt", "id", "1", "_", "O", "São Paulo", '"', "李", "a\u2028b"]
)
TAGS = st.sampled_from(["O", "B-PER", "I-PER", "B-Two words"])


@pytest.mark.parametrize("name", ["a.jsonl", "a.conll"])
@given(st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=6), min_size=1, max_size=4))
def test_reading_gives_back_what_was_written(tmp_path_factory, name, sentences):
    documents = [
        Document.from_words(
            [word for word, _ in rows],
            spans_from_tags(tag for _, tag in rows),
            id=f"s{number}",
            meta={"lang": "en", "noisy": True},
        )
        for number, rows in enumerate(sentences)
    ]
    spanlore.write(documents, path := tmp_path_factory.getbasetemp() / name)
    back = spanlore.read(path)
    assert [each.to_dict() for each in back] == [each.to_dict() for each in documents]
    assert [each.words for each in back] == [each.words for each in documents]


def test_an_entity_inside_a_word_survives_conll(tmp_path):
    spanlore.write([Document("two iphones", [Entity(4, 10, "iphone", "X")])], tmp_path / "a.conll")
    assert found(spanlore.read(tmp_path / "a.conll")[0]) == [("iphone", "X")]


def test_csv_opens_in_excel_and_holds_no_formula(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1"]
    documents = [
        Document(text, [Entity(0, len(text), text, text, 0.5)], id=text, meta={"=key": text})
        for text in formulas
    ]
    spanlore.write([*documents, Document("李,\n明"), Document("x" * 40_000)], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfid,text,")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows, plain, long = csv.reader(file)
    assert ",".join(header) == (
        "id,text,entity,label,start,end,score,entry_id,entry_title,'=key,"
        "entity_source,entity_value,entry_score"
    )
    for text, row in zip(formulas, rows, strict=True):
        assert row == [*[f"'{text}"] * 4, "0", str(len(text)), "0.5", "", "", f"'{text}", *[""] * 3]
    assert plain[1:3] == ["李,\n明", ""]
    assert len(long[1]) < 32_767


def test_a_failed_write_leaves_the_old_file(file):
    def failing():
        yield Document("new")
        raise SpanloreError("bad row")

    path = file("a.jsonl", "old")
    with pytest.raises(SpanloreError, match="bad row"):
        spanlore.write(failing(), path)
    assert [(each.name, each.read_text()) for each in path.parent.iterdir()] == [("a.jsonl", "old")]


@pytest.mark.parametrize(("name", "unpack"), [("a.jsonl.gz", gzip), ("a.NDJSON.xz", lzma)])
def test_a_name_that_promises_compression_gets_it(tmp_path, name, unpack):
    spanlore.write([Document("é")], tmp_path / name)
    packed = (tmp_path / name).read_bytes()
    assert json.loads(unpack.decompress(packed))["text"] == "é"
    assert b"draft" not in packed


def test_parquet_holds_every_key_of_every_record(tmp_path, monkeypatch):
    monkeypatch.setattr("spanlore.storage.records._ROWS_A_GROUP", 1)
    documents = [
        Document("no \ud800", id=1, meta={"n": 1, "mixed": "a", "none": {}}),
        Document("ana", [Entity(0, 3, "ana", "PER", 0.5)], id=2, meta={"n": 0.5, "mixed": [1]}),
        Document("", id=3, meta={"late": True}),
    ]
    spanlore.write(documents, path := tmp_path / "a.parquet")
    columns = pyarrow.parquet.read_table(path).to_pydict()
    assert columns.pop("entities") == [[], [documents[1].entities[0].to_dict()], []]
    assert columns == {
        "id": [1, 2, 3],
        "text": ["no ?", "ana", ""],
        "n": [1.0, 0.5, None],
        "mixed": ["a", "[1]", None],
        "none": ["{}", None, None],
        "late": [None, None, True],
    }
    assert [found(each) for each in spanlore.read(path)] == [[], [("ana", "PER")], []]
    spanlore.write([], path)
    assert pyarrow.parquet.read_schema(path).names == ["id", "text", "entities"]


def test_missing_values_are_null_in_json_and_empty_in_csv(tmp_path):
    meta = {"x": float("nan"), "y": [float("inf")], "day": datetime.date(2020, 1, 2)}
    for name in ("a.jsonl", "a.csv"):
        spanlore.write([Document("a", meta=meta)], tmp_path / name)
    assert '"x": null, "y": [null], "day": "2020-01-02"' in (tmp_path / "a.jsonl").read_text()
    assert (tmp_path / "a.csv").read_text("utf-8").endswith(",,[null],2020-01-02,,,\n")
