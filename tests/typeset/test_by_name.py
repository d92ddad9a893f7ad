"""Types by name, with the toy model of `support.open_toy`."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import open_toy
from support.knowledge import base_of, json_lines
from support.open_toy import TYPES
from support.shop import decided
from support.toy import found

import spanlore
from spanlore import SpanloreError
from spanlore.features.inputs import Sentence
from spanlore.runtime.type_vectors import TypeEmbedder
from spanlore.typeset.reading import read_types

TEXT = "They spoke of Ana Reis and kimchi today"
BOTH = [("Ana Reis", "person"), ("kimchi", "dish")]
UNSEEN = open_toy.annotated(60, seed=5)
TEXTS = [" ".join(each.words) for each in UNSEEN]


@pytest.fixture(scope="module")
def ner(open_model):
    return spanlore.load(open_model)


def share_right(documents):
    gold = [
        [(" ".join(each.words[m.first : m.last + 1]), m.types[0]) for m in each.mentions]
        for each in UNSEEN
    ]
    return sum(found(each) == own for each, own in zip(documents, gold, strict=True)) / len(gold)


def records(documents):
    return [each.to_dict() for each in documents]


@pytest.mark.parametrize("fast", [False, True])
def test_it_learns_types_that_only_the_mentions_have(open_model, fast):
    assert share_right(spanlore.load(open_model, fast=fast).tag_many(TEXTS, types=TYPES)) > 0.9


def test_the_early_exit_is_another_network_that_not_every_model_has(ner, open_model, model):
    whole, fast = (
        [each.score for each in own.tag(TEXT, types=TYPES).entities]
        for own in (ner, spanlore.load(open_model, fast=True))
    )
    assert whole != fast
    with pytest.raises(SpanloreError, match="no early exit"):
        spanlore.load(model, fast=True)


def test_a_span_of_no_listed_type_is_left_out(ner):
    assert found(ner.tag(TEXT, types=["dish"])) == BOTH[1:]
    assert found(ner.tag(TEXT, types=["colour", "city"])) == []
    assert found(ner.tag("We like it a lot", types=TYPES)) == []


def test_without_types_it_gives_its_own_labels(ner):
    assert found(ner.tag(TEXT)) == [("Ana Reis", "Artist"), ("kimchi", "Food")]


def test_case_tells_namesakes_apart_and_lower_case_still_works(ner):
    assert found(ner.tag("We like Rose a lot", types=TYPES)) == [("Rose", "person")]
    assert found(ner.tag("We like rose a lot", types=TYPES)) == [("rose", "colour")]
    for change in (str.lower, str.upper):
        tagged = ner.tag(change(TEXT), types=TYPES)
        assert found(tagged) == [(change(name), kind) for name, kind in BOTH]


def test_a_label_is_the_type_as_the_user_wrote_it(ner):
    def scores(name):
        return [(each.label, each.score) for each in ner.tag(TEXT, types=[name]).entities]

    ((_, score),) = scores("dish name")
    for name in ("DishName", "dish_name", "DISH NAME"):
        assert scores(name) == [(name, score)]


def fits(ner, types, names):
    """[names, types]: the log odds before the decoder, for each name in a sentence."""
    (tagger,) = ner._model.for_lang(None).stages[0].taggers
    windows = [tagger.inputs.windows(Sentence(["here", "is", name]))[0] for name in names]
    proposals = tagger.run(windows, None, lambda steps: steps.proposals)
    vectors = np.concatenate([each.span_vectors(each.rows_of(2, 2)) for each in proposals])
    return TypeEmbedder(tagger).asked(read_types(types), []).vectors.fits(vectors)


@pytest.mark.parametrize(
    "types",
    [
        {"x": "city", "y": "dish"},
        {"x": {"examples": ["lisbon", "porto alegre"]}, "y": {"examples": ["soup", "rye bread"]}},
    ],
    ids=["descriptions", "examples"],
)
def test_a_name_that_says_nothing_can_be_explained(ner, types):
    gains = fits(ner, types, ["orn", "kimchi"]) - fits(ner, ["x", "y"], ["orn", "kimchi"])
    assert gains[0, 0] + gains[1, 1] > gains[0, 1] + gains[1, 0] + 1


def test_keep_fills_what_the_types_leave_free(ner):
    tagged = ner.tag(TEXT, types={"keep": True, "types": ["dish"]})
    assert decided(tagged) == [("Ana Reis", "Artist", "model"), ("kimchi", "dish", "model")]


def test_rules_overrule_the_model(ner):
    types = {"never": ["kimchi"], "types": {"dish": {}, "person": {}, "x": {"names": ["ana reis"]}}}
    assert decided(ner.tag(TEXT, types=types)) == [("Ana Reis", "x", "rule")]


def test_a_catalogues_match_has_its_type_however_wide_it_is(open_model, tmp_path):
    names = "Vexa", open_toy.WIDE
    kb = base_of(tmp_path / "kb", *({"id": n, "title": n, "kind": "brand"} for n in names))
    ner = spanlore.load(open_model, kb=kb.path, types=["brand", "dish"])
    for name in names:
        tagged = ner.tag(f"They spoke of {name} and kimchi today")
        assert decided(tagged) == [(name, "brand", "entry"), ("kimchi", "dish", "model")]
        assert tagged.entities[0].entry.id == name


def test_an_entry_counts_as_soon_as_it_is_added(open_model, tmp_path, cli, file):
    kb = base_of(tmp_path / "kb", {"title": "Other", "kind": "brand"}).path
    ner = spanlore.load(open_model, kb=kb, types=["brand"])
    assert not any(each.entry for each in ner.tag("We like Vexa a lot").entities)
    cli("kb", "add", file("new.jsonl", json_lines({"title": "Vexa", "kind": "brand"})), "--kb", kb)
    assert decided(ner.tag("We like Vexa a lot")) == [("Vexa", "brand", "entry")]


def test_two_hundred_types_with_examples(ner):
    others = {f"animal {n}": {"examples": ["otter", f"lynx {n}"]} for n in range(198)}
    tagged = ner.tag(TEXT, types=others | {"person": {}, "dish": {}})
    assert found(tagged) == BOTH


@pytest.mark.parametrize(
    "odd",
    [
        {"🙂 x": ""},
        {"_a_": "   "},
        {"城市": "\u200b"},
        {"x" * 100: "a " * 500},
        {"x": {"examples": ["🙂", "\u2800", "a " * 100, "b" * 200, "otter", "Otter", "otter"]}},
        {"x": {"examples": ["otter"]}, "y": {"examples": ["otter"]}},
        {"x": {"names": [f"otter {number}" for number in range(1000)]}},
    ],
    ids=["emoji", "blank", "invisible", "long", "examples", "shared example", "many names"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_odd_type_loses_no_entity(ner, odd):
    """The toy knows no such words, so the odd type may well win."""
    tagged = ner.tag(TEXT, types={"person": {}, "dish": {}} | odd)
    assert [each.text for each in tagged.entities] == ["Ana Reis", "kimchi"]
    assert all(0 < each.score <= 1 for each in tagged.entities)


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "🙂", ".", "\ud800", "x" * 5000], ids=len)
def test_an_odd_text_gives_entities_that_point_into_it(open_model, open_world, text):
    tagged = spanlore.load(open_model, kb=open_world.kb).tag(text, types=TYPES)
    assert tagged.text == text
    assert all(each.text == text[each.start : each.end] for each in tagged.entities)


def test_a_text_of_several_windows(ner):
    tagged = ner.tag_words("We like kimchi a lot".split() * 30, types=["dish"])  # noqa: SIM905
    assert found(tagged) == [("kimchi", "dish")] * 30


def test_one_text_never_changes_anothers_result(open_model, open_world):
    ner = spanlore.load(open_model, kb=open_world.kb, types=TYPES)
    assert records(ner.tag_many(TEXTS)) == records(map(ner.tag, TEXTS))


def test_threads_may_ask_one_model_for_different_types(open_model, open_world):
    jobs = [(text, TYPES[at % 5 : at % 5 + 2]) for at, text in enumerate(TEXTS)]
    shared, alone = (spanlore.load(open_model, kb=open_world.kb, threads=2) for _ in range(2))
    with ThreadPoolExecutor(6) as pool:
        tagged = list(pool.map(lambda job: shared.tag(job[0], types=job[1]), jobs))
    assert records(tagged) == records(alone.tag(text, types=types) for text, types in jobs)


def test_a_loaded_model_outlives_its_files(open_model, tmp_path):
    ner = spanlore.load(shutil.copytree(open_model, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    assert found(ner.tag(TEXT, types=TYPES)) == BOTH


def test_the_command_takes_types_by_name(cli, open_model):
    (record,) = cli("tag", TEXT, "--model", open_model, "--fast", "--types", "person, dish").records
    assert [(each["text"], each["label"]) for each in record["entities"]] == BOTH


@pytest.mark.parametrize("combine", ["vote", "average"])
def test_an_ensemble_links_its_own_labels_and_cannot_type_by_name(
    open_model, open_world, tmp_path, cli, combine
):
    cli("ensemble", open_model, open_model, "--combine", combine, "--output", tmp_path / "both")
    both = spanlore.load(tmp_path / "both", kb=open_world.kb, fast=True)
    (entity,) = both.tag("We like Paris in texas").entities
    assert (entity.label, entity.entry.id) == ("HumanSettlement", "wiki:paris-texas")
    assert both.link("We feed a Jaguar today", [(10, 16)])[0].id == "wiki:jaguar"
    with pytest.raises(SpanloreError, match="knows only its own types"):
        spanlore.load(tmp_path / "both", types=["dish"])
