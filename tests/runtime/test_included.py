"""The included pack is on by default for the included model, in every interface."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from support.knowledge import base_of
from support.service import service

import spanlore
from spanlore.knowledge.kb import INCLUDED, KnowledgeBase
from spanlore.knowledge.kinds import MAX_KIND_WORDS
from spanlore.text.document import Link

TEXT = "who wrote pride and prejudice"
MIXED = "buy a zorvik runner in lisbon"


@pytest.fixture(scope="module")
def included():
    return KnowledgeBase.open(INCLUDED)


@pytest.fixture
def mine(tmp_path):
    return base_of(tmp_path / "mine", {"id": "p1", "title": "Zorvik Runner", "kind": "shoe"}).path


def titles(record):
    return [entity["entry"]["title"] for entity in record["entities"] if entity.get("entry")]


def test_the_first_command_gives_an_entry_without_a_home_folder(tmp_path):
    command = [sys.executable, "-m", "spanlore", "tag", TEXT]
    environment = os.environ | {"HOME": str(tmp_path / "missing")}
    output = subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)
    assert '"title": "Pride and Prejudice"' in output
    assert list(tmp_path.iterdir()) == []


def test_an_entry_has_its_kind_and_item_and_survives_a_file(tmp_path):
    document = spanlore.load().tag("flights to paris")
    spanlore.write([document], tmp_path / "out.jsonl")
    for each in (
        document,
        *spanlore.read(tmp_path / "out.jsonl"),
        pickle.loads(pickle.dumps(document)),
    ):
        entry = each.entities[0].entry
        assert (entry, entry.wikidata) == (("enwiki:en:Paris", "Paris", "en"), "Q90")
        assert "capital" in entry.kind


def test_the_command_line_uses_the_knowledge_that_is_named_and_no_other(cli, mine):
    def linked(*flags):
        return titles(cli("tag", MIXED, *flags).records[0])

    assert linked() == linked("--kb", "builtin") == ["Lisbon"]
    assert linked("--kb", mine) == ["Zorvik Runner"]
    assert linked("--kb", mine, "--kb", "builtin") == ["Zorvik Runner", "Lisbon"]
    assert "entry" not in cli("tag", MIXED, "--no-kb").out
    assert "both --kb and --no-kb" in cli("tag", MIXED, "--no-kb", "--kb", mine).error


def test_evaluate_takes_the_same_choices(cli, file):
    gold = file("gold.conll", "i\tO\nbought\tO\na\tO\ndirndl\tB-Clothing\n")
    errors = gold.with_name("errors.csv")
    assert cli("evaluate", gold, "--json").json["micro"]["f1"] == 1
    assert cli("evaluate", gold, "--no-kb", "--json", "--errors", errors).json["micro"]["f1"] == 0
    assert "dirndl" in errors.read_text(encoding="utf-8-sig").splitlines()[1]


@pytest.mark.slow
def test_the_service_takes_the_same_choices(mine):
    for flags, expected in (
        ((), ["Lisbon"]),
        (("--no-kb",), []),
        (("--kb", mine, "--kb", "builtin"), ["Zorvik Runner", "Lisbon"]),
    ):
        with service(*flags) as served:
            assert titles(served.tag(MIXED, explain=True)[0]) == expected


def test_spacy_takes_the_same_choices(mine):
    def linked(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("spanlore", config=config)
        return [span.kb_id_ for span in nlp(MIXED).ents if span.kb_id_]

    assert linked() == ["enwiki:en:Lisbon"]
    assert linked(kb=None) == []
    assert linked(kb=[str(mine), "builtin"]) == ["p1", "enwiki:en:Lisbon"]


def test_a_folder_called_builtin_goes_before_the_pack(tmp_path, monkeypatch):
    base_of(tmp_path / "builtin", {"id": "own", "title": "Lisbon", "kind": "city"})
    monkeypatch.chdir(tmp_path)
    assert spanlore.load(kb="builtin").tag("flights to lisbon").entities[0].entry.id == "own"


def test_a_model_that_pastes_text_refuses_a_pack(cli):
    model = Path(__file__).parents[1] / "promises" / "format-1" / "two-stages"
    assert "a pack has no text" in cli("tag", TEXT, "--model", model, "--kb", "builtin").error


def test_it_is_small_credited_and_holds_no_sentences(included):
    assert INCLUDED.stat().st_size <= 30_000_000
    assert "CC BY-SA" in included.info()["credits"]
    assert included.catalogue is None
    for number in range(1, included.pack.header.entries, 997):
        entry = included.pack.store.entry(number)
        assert (entry.text, len(entry.kind.split()) <= MAX_KIND_WORDS) == ("", True)


def test_paris_is_one_entry_with_every_sources_id(included):
    paris = included.entry(included.names.look_up("paris", "en")[0])
    assert {each.partition(":")[0] for each in paris.same_as} >= {"wordnet", "geonames"}
    assert {included.by_id(each).id for each in paris.same_as} == {paris.id}


@pytest.mark.parametrize(("name", "word"), [("amazon", "company"), ("jaguar", "cars")])
def test_the_popular_namesakes_are_among_the_candidates(included, name, word):
    assert any(word in included.entry(m).kind for m in included.names.look_up(name, "en")[:4])


def test_a_product_does_not_break_up_a_longer_name(tmp_path):
    rows = [{"id": "p", "title": "Paris", "kind": "perfume"}, {"title": "Apple", "kind": "candle"}]
    model = spanlore.load(kb=[base_of(tmp_path / "shop", *rows).path, "builtin"])
    texts = ["paris hilton sued", "songs by fiona apple", "buy paris"]
    linked = [[entity.entry.title for entity in each.entities] for each in model.tag_many(texts)]
    assert linked == [["Paris Hilton"], ["Fiona Apple"], ["Paris"]]
    assert model.tag(texts[-1]).entities[0].entry.id == "p"


def test_a_link_cannot_be_changed_and_a_copy_keeps_its_kind():
    link = Link("a", "Orn", "en", "lake", "Q1")
    with pytest.raises(AttributeError):
        link.kind = "town"
    assert link._replace(title="Vega").to_dict() == link.to_dict() | {"title": "Vega"}
    assert link._replace(kind="town").kind == "town"
