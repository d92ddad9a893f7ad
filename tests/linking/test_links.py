"""Links that read the sentence, and `Recognizer.link`."""

from pathlib import Path

import numpy as np
import pytest
from support import open_toy
from support.knowledge import base_of

import spanlore
from spanlore import Document, SpanloreError
from spanlore.knowledge.kb import KnowledgeBase

RELEASED = Path(__file__).parents[1] / "promises" / "format-1"
TEXAS = "We like Paris in texas"


@pytest.fixture(scope="module")
def ner(open_model, open_world):
    return spanlore.load(open_model, kb=open_world.kb)


def place(text, name):
    return (start := text.rindex(name)), start + len(name)


def ids(ner, text, *names):
    return [link and link.id for link in ner.link(text, [place(text, name) for name in names])]


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("change", [str, str.lower])
def test_the_sentence_chooses_between_namesakes(open_model, open_world, fast, change):
    ner = spanlore.load(open_model, kb=open_world.kb, fast=fast)
    for frame, name, _, entry in open_toy.NAMESAKES:
        assert ids(ner, change(frame.format(name)), change(name)) == [entry]


def test_it_chooses_in_an_encyclopaedia_too(open_model, open_world, monkeypatch):
    sources = property(lambda kb: set(kb.info()["sources"]))
    monkeypatch.setattr(KnowledgeBase, "encyclopaedic_sources", sources)
    ner = spanlore.load(open_model, kb=open_world.kb)
    for frame, name, kind, entry in open_toy.NAMESAKES:
        (entity,) = ner.tag(text := frame.format(name), types=open_toy.TYPES).entities
        assert (entity.label, entity.entry.id, entity.source) == (kind, entry, "model")
        assert ids(ner, text, name) == [entry]


def test_a_link_has_a_score_and_runners_up_on_request(ner):
    (plain,), (link,) = (ner.link(TEXAS, [(8, 13)], other_entries=count) for count in (0, 5))
    (other,) = link.others
    assert (plain.others, plain.score) == ((), link.score)
    assert (tuple(link), other.id) == (("wiki:paris-texas", "Paris (texas)", "und"), "wiki:paris")
    assert 0 < other.score < 0.5 < link.score <= 1.001 - other.score


@pytest.mark.parametrize("types", [None, ["city"]])
def test_an_entitys_entry_has_them_too(ner, types):
    plain, entry = (
        ner.tag(TEXAS, types=types, other_entries=count).to_dict()["entities"][0]["entry"]
        for count in (0, 1)
    )
    assert [each["id"] for each in entry.pop("others")] == ["wiki:paris"]
    assert entry == plain
    assert entry["id"] == "wiki:paris-texas"
    assert entry["score"] > 0.5


def test_an_entry_of_another_type_is_not_given(open_model, tmp_path):
    kb = base_of(tmp_path / "kb", {"id": "wiki:x", "title": "Lisbon", "text": "Lisbon is a dish"})
    ner = spanlore.load(open_model, kb=kb.path)
    assert not any(each.entry for each in ner.tag("We like Lisbon a lot", types=["city"]).entities)
    assert ids(ner, "We like Lisbon a lot", "Lisbon") == ["wiki:x"]


def test_answers_come_in_the_order_of_the_spans_which_may_overlap_and_repeat(ner):
    text = "They spoke of Porto Alegre and kimchi today"
    names = "kimchi", "Porto Alegre", "Porto", "today", " ", " kimchi ", "kimchi"
    dish = "wiki:kimchi"
    assert ids(ner, text, *names) == [
        dish,
        "wiki:porto alegre",
        "wiki:porto",
        None,
        None,
        dish,
        dish,
    ]
    assert ner.link(text, []) == ner.link("", []) == []


def test_spans_may_be_entities_lists_or_arrays_and_the_text_a_document(ner):
    tagged = ner.tag(TEXAS)
    for spans in (tagged.entities, iter([[8, 13]]), np.array([[8, 13]])):
        assert ner.link(tagged, spans) == [tagged.entities[0].entry]
    assert ner.link(Document.from_words(TEXAS.split()), [(8, 13)]) == [tagged.entities[0].entry]


def test_a_span_may_cut_a_word(ner):
    assert ids(ner, "We like kimchisoup", "kimchi", "soup") == ["wiki:kimchi", "wiki:soup"]
    assert ids(ner, "We like kimchi", "kimchi", "kim") == ["wiki:kimchi", None]


def test_a_span_too_wide_to_score_gets_its_names_entry(ner):
    text = f"We like {open_toy.WIDE} a lot"
    link, none = ner.link(text, [place(text, open_toy.WIDE), (0, len(text))])
    assert (link.id, link.score, none) == ("wiki:wide", None, None)


def test_each_sentence_has_its_own_say(ner):
    text = "We like Paris in texas\nWe like Paris in france\nHere is Porto\nAlegre"
    links = ner.link(text, [place(text, "Paris"), (8, 13), place(text, "Porto\nAlegre")])
    assert [each.id for each in links] == ["wiki:paris", "wiki:paris-texas", "wiki:porto alegre"]


def test_every_span_of_a_long_text_is_linked(ner):
    text = "kimchi and " * 300
    links = ner.link(text, [(at, at + 6) for at in range(0, len(text), 11)])
    assert [each.id for each in links] == ["wiki:kimchi"] * 300


@pytest.mark.parametrize("name", [open_toy.WIDE, "Qzqzqzq Xjxjxjx Vkvkvkv Wbwbwbw"])
def test_a_name_is_linked_wherever_the_windows_end(open_model, tmp_path, name):
    kb = base_of(tmp_path / "kb", {"id": "a", "title": name, "kind": "company"})
    ner = spanlore.load(open_model, kb=kb.path)
    for count in range(40):
        text = "so " * count + name + " so" * 30
        assert ids(ner, text, name) == ["a"]


@pytest.mark.parametrize("span", [(-1, 3), (3, 3), (5, 2), (8, 99)])
def test_a_span_outside_the_text_is_refused(ner, span):
    with pytest.raises(SpanloreError, match="does not lie within its text of 22 characters"):
        ner.link(TEXAS, [span])


@pytest.mark.parametrize("spans", [(8, 13), ["Paris"], [(8.0, 13.0)], [(8, 13, "city")], [None]])
def test_anything_but_spans_is_refused(ner, spans):
    with pytest.raises(TypeError, match="list of spans"):
        ner.link(TEXAS, spans)


def test_a_negative_number_of_runners_up_is_refused(ner):
    with pytest.raises(SpanloreError, match="0 or more"):
        ner.link(TEXAS, [(8, 13)], other_entries=-1)


def test_linking_needs_knowledge_and_a_model_that_reads_it(open_model, model, open_world):
    for ner in (spanlore.load(open_model), spanlore.load(model, kb=open_world.kb)):
        with pytest.raises(SpanloreError, match="Linking needs knowledge"):
            ner.link(TEXAS, [(8, 13)])


def test_a_word_span_model_links_without_scores():
    ner = spanlore.load(RELEASED / "tagger", kb=RELEASED / "kb")
    link, none = ner.link("we like bq1", [(8, 11), (3, 7)], other_entries=2)
    assert (link.id, link.score, link.others, none) == ("a", None, (), None)
