"""What the included model does out of the box: types by name, links, case and the early exit."""

import pytest
from support.knowledge import base_of
from support.toy import found

import spanlore


@pytest.fixture(scope="module")
def ner():
    return spanlore.load()


def test_types_need_only_their_names(cli):
    answer = cli("tag", "--types", "colour, material, product type", "navy velvet sofa").records[0]
    assert [(each["text"], each["label"]) for each in answer["entities"]] == [
        ("navy", "colour"),
        ("velvet", "material"),
        ("sofa", "product type"),
    ]


def test_a_name_of_no_type_that_was_asked_for_is_left_out(ner):
    text = "she flew to lisbon with a cold"
    assert found(ner.tag(text, types=["city"])) == [("lisbon", "city")]
    assert found(ner.tag(text, types=["programming language"])) == []


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("is my order from amazon late", "Amazon.com"),
        ("piranhas live in the amazon river", "Amazon River"),
    ],
)
def test_the_sentence_chooses_between_namesakes(ner, text, title):
    assert title in [each.entry.title for each in ner.tag(text).entities if each.entry]


def test_a_callers_span_gets_an_entry_with_its_runners_up(ner):
    (link,) = ner.link("sort a list in java", [(15, 19)], other_entries=2)
    assert link.title.startswith("Java (")
    assert len(link.others) == 2
    assert 1 > link.score > link.others[0].score > link.others[1].score > 0


def test_a_greeting_is_no_part_of_a_name(ner):
    text = "Hi Tom, the provincial police called Okafor."
    assert found(ner.tag(text, types=["person"])) == [("Tom", "person"), ("Okafor", "person")]


def test_the_early_exit_finds_plain_names_too(ner):
    text = "paul mccartney lives in london"
    whole, early = ner.tag(text, coarse=True), spanlore.load(fast=True).tag(text, coarse=True)
    assert found(early) == found(whole) == [("paul mccartney", "PER"), ("london", "LOC")]
    assert early.entities[0].score != whole.entities[0].score


def test_an_entrys_score_is_its_chance_given_the_type(ner):
    (entity,) = ner.tag("used jaguar dealer").entities
    assert (entity.label, entity.entry.title) == ("CarManufacturer", "Jaguar Cars")
    assert entity.entry.score > 0.9


def test_a_first_name_alone_gets_no_strangers_entry(ner):
    assert [(each.text, each.entry) for each in ner.tag("Hi Tom").entities] == [("Tom", None)]


def test_a_catalogues_long_name_beats_its_plain_part(tmp_path):
    base = base_of(
        tmp_path / "kb", {"id": "p", "title": "Tindra Desk Lamp", "kind": "electric lamp"}
    )
    (entity,) = spanlore.load(kb=base.path).tag("where is my tindra desk lamp").entities
    assert (entity.text, entity.entry.id) == ("tindra desk lamp", "p")


def test_the_sentence_still_overrules_a_catalogues_name(tmp_path):
    base = base_of(tmp_path / "kb", {"id": "p", "title": "Flat white", "kind": "coffee drink"})
    ner = spanlore.load(kb=base.path)
    assert found(ner.tag("a flat white to go")) == [("flat white", "Drink")]
    assert found(ner.tag("the flat white surface of the lake")) == []
