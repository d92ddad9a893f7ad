"""Which model reads a text, and what a user is told about its language."""

import json
import shutil

import pytest

import spanlore
from spanlore import Document, SpanloreError
from spanlore.runtime import loading
from spanlore.runtime.languages import detect
from spanlore.runtime.models import Model

GERMAN = "wie wird das wetter morgen in der stadt"


@pytest.fixture
def readers(monkeypatch, shared):
    """The name of the model that read each text. A copy of the starter is the multilingual one."""
    copy = shared("stand-in", lambda to: shutil.copytree(loading.STARTER, to / "multilingual"))
    monkeypatch.setattr(loading, "MULTILINGUAL", copy / "multilingual")
    names, read, load_stages = {}, {"loaded": []}, loading.load_stages

    def load(folder, hardware):
        stages, takes_turns = load_stages(folder, hardware)
        names[id(stages)] = folder.path.name
        read["loaded"].append(folder.path.name)
        return stages, takes_turns

    def predict(model, documents, *_):
        read.update({each.text: names[id(model.stages)] for each in documents})
        return list(documents)

    monkeypatch.setattr(loading, "load_stages", load)
    monkeypatch.setattr(Model, "predict", predict)
    return read


def in_language(text, lang):
    return Document(text, meta={"lang": lang})


def test_english_users_never_load_the_multilingual_model(readers):
    list(spanlore.load().tag_many(["a", in_language("b", "en-GB"), in_language("c", "English")]))
    assert readers == {"loaded": ["starter"], "a": "starter", "b": "starter", "c": "starter"}


def test_german_users_never_load_the_english_model(readers):
    assert spanlore.load(lang="de").tag("a").lang == "de"
    assert readers == {"loaded": ["multilingual"], "a": "multilingual"}


def test_a_record_goes_before_a_call_and_a_call_before_load(readers):
    texts = ["a", in_language("b", "en"), in_language("c", "zh"), "d"]
    tagged = list(spanlore.load(lang="en").tag_many(texts, lang="fr"))
    assert [(each.text, each.lang) for each in tagged] == [
        *(("a", "fr"), ("b", "en"), ("c", "zh"), ("d", "fr"))
    ]
    assert [readers[text] for text in "abc"] == ["multilingual", "starter", "multilingual"]
    assert readers["loaded"] == ["starter", "multilingual"]


@pytest.mark.parametrize("name", ["starter", "multilingual"])
def test_a_named_model_reads_every_language_with_the_pack(readers, name):
    ner = spanlore.load(name)
    list(ner.tag_many(["a", in_language("b", "de"), in_language("c", "en")]))
    assert readers == {"loaded": [name], "a": name, "b": name, "c": name}
    assert ner._knowledge.kbs[0].pack


def test_a_users_folder_goes_before_an_included_model_of_its_name(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "starter").mkdir()
    assert len(spanlore.load("starter", kb=None).labels) == 33
    shutil.copytree(model, tmp_path / "starter", dirs_exist_ok=True)
    assert spanlore.load("starter").labels == spanlore.load(model).labels


def test_auto_chooses_for_each_text(readers, cli):
    records = cli("tag", "--lang", "auto", GERMAN, "cheap flights to rome", "").records
    assert [record["lang"] for record in records] == ["de", "en", "en"]
    assert (readers[GERMAN], readers["cheap flights to rome"]) == ("multilingual", "starter")


def test_one_file_mixes_languages(readers, cli, file):
    path = file("queries.csv", "text,lang\nuno,it\ntwo,en\nthree,\n")
    assert len(cli("tag", "--input", path).records) == 3
    assert [readers[text] for text in ("uno", "two", "three")] == [
        *("multilingual", "starter", "starter")
    ]


def test_evaluate_takes_the_language(readers, cli, file):
    gold = {"text": "nach ulm", "entities": [{"start": 5, "end": 8, "label": "HumanSettlement"}]}
    assert cli("evaluate", file("gold.jsonl", json.dumps(gold)), "--lang", "de").status == 0
    assert readers["nach ulm"] == "multilingual"


@pytest.mark.parametrize(("text", "code"), [(GERMAN, "de"), ("明天北京的天气怎么样", "zh")])
def test_text_that_is_plainly_not_english_gets_one_note(readers, cli, text, code):
    result = cli("tag", text, text, "--batch-size", "1")
    assert result.err.count(f"Pass --lang {code}, or --lang auto") == 1
    assert [record.get("lang") for record in result.records] == [None, None]


def test_a_rare_odd_text_among_english_ones_does_not_load_the_detector(readers, monkeypatch):
    asked = []
    monkeypatch.setattr("spanlore.runtime.languages._chances", lambda t: asked.append(t) or {})
    list(spanlore.load().tag_many([*["flights to rome"] * 6, GERMAN]))
    assert asked == []
    spanlore.load().tag(GERMAN)
    assert asked == [GERMAN]


def test_english_with_foreign_names_gets_no_note(readers, cli):
    texts = "recipe for spaghetti alla puttanesca", "la dolce vita", "zxqv 4471 kjhw qqpl xxo"
    assert cli("tag", *texts).err == ""
    assert cli("tag", "--lang", "en", GERMAN).err == ""


def test_a_language_outside_the_twelve_runs_with_one_note(readers, cli):
    result = cli("tag", "--lang", "nl", "een", "twee")
    assert result.err.count("'nl' is not among the model's twelve") == 1
    assert readers["een"] == "multilingual"
    assert cli("tag", "--lang", "pt-BR", "um").err == ""


@pytest.mark.parametrize("lang", ["german", "", "de,en", 7])
def test_what_is_no_code_is_refused(starter, lang):
    with pytest.raises(SpanloreError, match="is no language code"):
        spanlore.load(lang=lang)
    with pytest.raises(SpanloreError, match="is no language code"):
        starter.tag_many([], lang=lang)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("navy velvet sofa", "en"),
        ("nike air max 90", "en"),
        ("FLÜGE NACH KÖLN", "de"),
        ("dónde puedo comprar entradas baratas", "es"),
        ("котра зараз година у львові", "uk"),
        ("waar kan ik morgen een goedkope fiets kopen in de buurt van het station", "nl"),
        ("12345 \ud800", "en"),
    ],
)
def test_detection(text, code):
    assert detect(text) == code
