"""Whatever a file holds, its reader gives a sound result or our own error."""

import bz2
import gzip
import io
import json
from contextlib import suppress

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.knowledge import dump, multistream, page
from support.mutations import spoilt_bytes, spoilt_json

import spanlore
from spanlore import SpanloreError
from spanlore.knowledge.sources.inputs import Input, InputOptions
from spanlore.knowledge.store import to_row
from spanlore.training.recipe_files import load_system

TEXT = "see são paulo"
SPAN = {"start": 4, "end": 13, "text": "são paulo"}
LINK = {"id": "1", "title": "São Paulo", "lang": "pt"}
RECORDS = [
    {"id": 1, "text": TEXT, "entities": [SPAN | {"label": "LOC", "score": 0.5, "entry": LINK}]},
    {"text": TEXT, "word_offsets": [[0, 3], [4, 13]], "lang": "en", "noisy": True},
    {"tokens": ["see", "orn"], "ner_tags": ["O", "B-LOC"], "text": "see orn"},
    {"text": TEXT, "label": [[4, 13, "LOC"]]},
    {"text": TEXT, "spans": [SPAN | {"label": "LOC"}], "answer": "accept"},
    {"data": {"text": TEXT}, "annotations": [{"result": [{"value": SPAN | {"labels": ["LOC"]}}]}]},
]
ENTRY = {
    **{"id": "1", "title": "Orn", "lang": "en", "kind": "town", "text": "A town."},
    **{"aliases": ["Orne"], "titles": {"uk": "Орн"}, "links": ["Sea"], "infobox": ["mayor"]},
}
PAGES = [
    page("Orn", "{{Infobox town|mayor=[[Ana]]}}'''Orn''' is a [[town]] of {{convert|3|km}}."),
    page("Orne", redirect="Orn"),
]


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def parquet(*records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file := io.BytesIO())
    return file.getvalue()


CORPORA = {
    "task.conll": b"# id 1\tdomain=en\nsee _ _ O\norn _ _ B-LOC\n\n# id 2\nrye _ _ B-X\n",
    "numbered.tsv": b"1\tsee\tO\tO\n2\torn\tB-LOC\tO\n\n1\trye\tS-X\tO\n",
    "words.csv": b"sentence,word,tag\n1,see,O\n1,orn,B-LOC\n2,rye,B-X\n",
    "texts.csv": b'id;text;lang\n1;"see; orn";en\n2;rye;en\n',
    "texts.txt": b"see orn\n\nrye\n",
    "records.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "records.json": json.dumps(RECORDS, indent=1).encode(),
    "records.jsonl.gz": gzip.compress(json.dumps(RECORDS[0]).encode(), mtime=0),
    "texts.xlsx": workbook(["id", "text"], [1, TEXT]),
    "records.parquet": parquet(RECORDS[0]),
}
SOURCES = {
    "catalogue.csv": b'title,kind,aliases,lang\nOrn,town,"Orne|Ornum",en\nRye,food,,\n',
    "catalogue.xlsx": workbook(["title", "kind"], ["Orn", "town"]),
    "entries.jsonl": json.dumps(ENTRY).encode(),
    "names.txt": b"orn\nrye\n",
    "dump.xml": dump(*PAGES).encode(),
    "dump.xml.bz2": bz2.compress(dump(*PAGES).encode()),
    "multistream.xml.bz2": multistream(PAGES, 1),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spoilt")


def check_corpus(path, content):
    path.write_bytes(content)
    for labelled in (True, False):
        try:
            documents = spanlore.read(path, labelled=labelled)
        except SpanloreError as error:
            assert path.name in str(error)
            continue
        for document in documents:
            assert all(document.text[e.start : e.end] == e.text for e in document.entities)
        for name in ("again.jsonl", "again.csv", "again.conll"):
            with suppress(SpanloreError):
                spanlore.write(documents, path.with_name(name))


def check_source(path, content):
    path.write_bytes(content)
    try:
        batches = list(Input(path, InputOptions()).batches(0, workers=1))
    except SpanloreError as error:
        assert path.name in str(error)
        return
    for entry in (entry for batch in batches for entry in batch.entries):
        assert entry.title.strip()
        assert "".join(filter(None, to_row(entry, "source"))).encode()  # SQLite stores UTF-8.


@pytest.mark.parametrize("name", CORPORA)
@given(st.data())
def test_texts_with_spoilt_bytes(folder, name, data):
    check_corpus(folder / name, data.draw(spoilt_bytes(CORPORA[name])))


@pytest.mark.parametrize("record", RECORDS)
@given(st.data())
def test_a_record_with_any_value(folder, record, data):
    check_corpus(folder / "record.jsonl", data.draw(spoilt_json(record)))


@pytest.mark.parametrize("name", SOURCES)
@given(st.data())
def test_a_source_with_spoilt_bytes(folder, name, data):
    check_source(folder / name, data.draw(spoilt_bytes(SOURCES[name])))


@given(spoilt_json(ENTRY))
def test_an_entry_with_any_value(folder, content):
    check_source(folder / "entry.jsonl", content)


@given(spoilt_bytes(b'head = "crf"\nepochs = 2\nwarmup = 0.1\n[grid]\nlearning_rate = [1e-4]\n'))
def test_a_recipe_with_spoilt_bytes(folder, content):
    (path := folder / "recipe.toml").write_bytes(content)
    with suppress(SpanloreError):
        assert load_system(path, None).first.epochs > 0


@given(st.lists(st.text() | st.sampled_from(["eli lilly", "İstanbul", "北京"])).map(" ".join))
def test_the_offsets_of_any_text_slice_it(starter, text):
    entities = starter.tag(text).entities
    assert all(text[each.start : each.end] == each.text for each in entities)
    edges = [edge for each in entities for edge in (each.start, each.end)]
    assert edges == sorted(edges)
