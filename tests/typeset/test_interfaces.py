"""Types through Python, the commands and spaCy, with a model that knows only its own labels."""

import csv
import datetime
import io

import pytest
from support.shop import TYPES, decided, shop

import spanlore
from spanlore import Document, SpanloreError
from spanlore.runtime.selection import Selection
from spanlore.text.document import Link

QUERY = "teal west elm sofas AB-1234"
FOUND = [
    ("teal", "colour", "rule"),
    ("west elm", "brand", "entry"),
    ("sofas", "product type", "entry"),
    ("AB-1234", "sku", "pattern"),
]
OWN = "they spoke of ana reis and lisbon today"  # The toy model finds an Artist and a town in it.


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop") / "kb").path


@pytest.fixture
def types(file):
    return file("types.toml", TYPES)


@pytest.fixture(scope="module")
def ner(model):
    return spanlore.load(model)


def test_types_given_to_load_are_the_default_of_each_method(model, kb, types, caplog):
    ner = spanlore.load(model, kb=kb, types=types)
    assert decided(ner.tag(QUERY)) == decided(ner.tag_words(QUERY.split())) == FOUND
    assert [decided(each) for each in ner.tag_many([QUERY, ""])] == [FOUND, []]
    assert decided(ner.tag(QUERY, types=["manufacturer"])) == [
        ("west elm", "manufacturer", "entry")
    ]
    assert not caplog.records


def test_without_types_no_entity_has_a_source(ner):
    assert [entity.source for entity in ner.tag(OWN).entities] == ["", ""]


def test_a_type_may_be_the_name_of_a_label_or_a_group(ner):
    assert decided(ner.tag(OWN, types="human settlement")) == [
        ("lisbon", "human settlement", "model")
    ]
    (person,), (artist, _) = ner.tag(OWN, types="per").entities, ner.tag(OWN).entities
    assert (person.label, person.score >= artist.score) == ("per", True)


def test_keep_adds_the_models_types_which_alone_become_groups(ner):
    types = {"types": {"Food": {"names": ["today"]}, "artist": ""}, "keep": True}

    def labels(**options):
        return [entity.label for entity in ner.tag(OWN, types=types, **options).entities]

    assert labels() == ["artist", "HumanSettlement", "Food"]
    assert labels(coarse=True) == ["artist", "LOC", "Food"]
    assert labels(only=["food", "LOC"]) == ["HumanSettlement", "Food"]
    assert labels(threshold=1, only="food") == ["Food"]
    with pytest.raises(SpanloreError, match="Choose from Food, artist, HumanSettlement"):
        labels(only="Drink")


def test_a_type_that_nothing_can_find_is_refused(model, kb):
    with pytest.raises(SpanloreError, match=r"the type 'materal'.*Did you mean 'material'"):
        spanlore.load(model, kb=kb, types="brand, materal")


def test_doubtful_types_get_one_warning_each(model, kb, caplog):
    ner = spanlore.load(model, kb=kb, types="brand")
    types = {"a": {"names": ["Teal"], "kinds": ["brand", "matrial"]}, "b": {"names": ["teal"]}}
    for _ in range(2):
        assert decided(ner.tag("teal", types=types)) == [("teal", "a", "rule")]
    twice, missing = caplog.messages
    assert "'teal' is under both 'a' and 'b'" in twice
    assert "the kind 'matrial'" in missing
    assert "Did you mean 'material'" in missing


def test_today_and_region_settle_values(model):
    ner = spanlore.load(model, types="date", today="2026-03-01", region="GB")

    def values(**options):
        return [entity.value for entity in ner.tag("tomorrow or 03/04/2026", **options).entities]

    assert values() == ["2026-03-02", "2026-04-03"]
    assert values(today=datetime.date(2020, 1, 1), region="US") == ["2020-01-02", "2026-03-04"]
    for wrong, message in (({"today": "1/3/26"}, "is no date"), ({"region": "XX"}, "not a region")):
        with pytest.raises(SpanloreError, match=message):
            ner.tag_many([], **wrong)


@pytest.mark.parametrize(("count", "titles"), [(0, []), (1, ["b"]), (5, ["b", "c"])])
def test_an_entrys_runners_up_are_given_when_asked_for(count, titles):
    link = Link("a", "a", "en", others=(Link("b", "b", "en"), Link("c", "c", "en")))
    document = Document.from_words(["x"], [(0, 0, "Food", 0.9, link)])
    (entity,) = Selection(["Food"], False, 0, None, count)(document).entities
    assert [each["title"] for each in entity.to_dict()["entry"].get("others", [])] == titles


def test_the_command_writes_source_and_value(cli, model, kb, types):
    (record,) = cli("tag", "--model", model, "--kb", kb, "--types", types, QUERY).records
    assert [(e["text"], e["label"], e["source"]) for e in record["entities"]] == FOUND
    dated = "tag", "--model", model, "--types", "date", "--today", "2026-03-01", "tomorrow"
    (row,) = csv.DictReader(io.StringIO(cli(*dated, "--format", "csv").out))
    assert (row["entity_source"], row["entity_value"]) == ("pattern", "2026-03-02")
    assert "pattern  = 2026-03-02" in cli(*dated, "--format", "table").out


def test_parquet_holds_values_of_several_shapes(ner, tmp_path):
    import pyarrow.parquet

    tagged = ner.tag("$5 on 2026-03-02", types="money, date")
    spanlore.write([tagged], path := tmp_path / "a.parquet")
    (row,) = pyarrow.parquet.read_table(path).to_pylist()
    values = [entity["value"] for entity in row["entities"]]
    assert values == ['{"amount": 5, "currency": "USD"}', "2026-03-02"]
    assert list(spanlore.read(path)[0].entities) == list(tagged.entities)


def test_the_output_never_replaces_the_types_file(cli, types):
    assert cli("tag", "--types", types, "--output", types, "teal").status == 2
    assert types.read_text(encoding="utf-8") == TYPES


def test_evaluate_takes_gold_labels_in_any_spelling(cli, model, kb, file):
    gold = file("gold.conll", "navy B-Colour\ncoffee B-Product_Type\ntable I-Product_Type\n")
    command = "evaluate", gold, "--model", model, "--kb", kb, "--json", "--resamples", 0, "--types"
    assert cli(*command, "colour, product type").json["micro"]["f1"] == 1
    assert "count as missed: Product_Type" in cli(*command, "colour").err


@pytest.mark.parametrize("command", [["tag", "x"], ["serve"]])
def test_fast_is_refused_for_a_model_with_no_early_exit(cli, model, command):
    assert "no early exit" in cli(*command, "--model", model, "--fast").error


def test_spacy_takes_types_and_keeps_them_when_saved(model, tmp_path):
    import spacy

    types = {"product type": {"names": ["sofa"]}, "date": ""}
    nlp = spacy.blank("en")
    nlp.add_pipe("spanlore", config={"model": str(model), "types": types, "today": "2026-03-01"})
    nlp.to_disk(tmp_path / "nlp")
    ents = spacy.load(tmp_path / "nlp")("a sofa by tomorrow").ents
    assert [(e.label_, e._.spanlore_source, e._.spanlore_value) for e in ents] == [
        ("product type", "rule", None),
        ("date", "pattern", "2026-03-02"),
    ]
