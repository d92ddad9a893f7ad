"""Names, patterns and `never`, and their precedence over entries and the model."""

import time

import pytest
from support.shop import decided, shop

from spanlore import Document, Entity
from spanlore.typeset.plan import Plan, Query
from spanlore.typeset.reading import read_types


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop") / "kb")


def answer(text, types, *kbs, model=(), by_name=False):
    """`model` has the name and label of each entity that stands in for a model's."""
    found = [Entity(at := text.index(name), at + len(name), name, own, 0.5) for name, own in model]
    plan = Plan(read_types(types), ["Artist", "Food"], by_name=by_name)
    return Query(plan).answer(Document(text, found), kbs)


def found(text, **table):
    return [entity.text for entity in answer(text, {"x": table}).entities]


def test_a_name_holds_in_any_case_and_only_as_whole_words():
    names = ["café noir", "T-shirt", "C++", "家具", "St Louis", "Lego®"]
    text = "CAFE  NOIR, t shirt, c++, 买家具, st. louis, lego, cafe noire, shirt, c"
    assert found(text, names=names) == ["CAFE  NOIR", "t shirt", "c++", "家具", "st. louis", "lego"]


@pytest.mark.parametrize("text", ["navy, blue", "I like navy. Blue is dull", "navy\nblue"])
def test_a_name_does_not_reach_over_a_break(text):
    assert found(text, names=["navy blue"]) == []


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"[A-Z]{2}-\d{4}", "XAB-1234 AB-12345 (CD-5678) ef-1111", ["CD-5678"]),
        (r"(?i)ab-\d+", "🚀 é AB-1 \ud800 家ab-2号", ["AB-1", "ab-2"]),
        (r"\d\d|\d{4}", "12 2024 123", ["12", "2024"]),
        (r"#\w+", "#a#b", ["#a", "#b"]),
        (r"^\w+", "first " + "next " * 100, ["first"]),
        (r"\w+$", "next " * 100 + "last", ["last"]),
        (r"\d*", "a 1 b", ["1"]),
        (r"\s\d\s", "a 1 b", ["1"]),
        (r'".*?"', 'say "a b" or "c"', ['"a b"', '"c"']),
    ],
)
def test_a_pattern_matches_whole_words(pattern, text, expected):
    assert found(text, pattern=pattern) == expected


def test_a_match_is_found_at_every_place_in_a_long_text():
    for before in range(140):
        assert found("x " * before + "1 2 3" + " x" * 70, pattern=r"\d( \d)*") == ["1 2 3"]


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("(a+)+b", "a" * 100_000), ("[a ]*b|a", "a " * 20_000)],
    ids=["nested", "far"],
)
def test_no_pattern_takes_long(pattern, text):
    start = time.process_time()
    assert len(found(text, pattern=pattern)) == text.count(" ")
    assert time.process_time() - start < 5


def test_100_000_names_are_all_found():
    names = [f"model {n} pro" for n in range(100_000)]
    assert found("a model 99999 pro or a model 7 max", names=names) == ["model 99999 pro"]


def test_of_two_rules_the_longer_wins_and_then_the_name():
    types = {"sku": {"pattern": r"AB(-\d+)?"}, "line": {"names": ["ab"]}}
    assert decided(answer("AB-12 AB", types)) == [
        ("AB-12", "sku", "pattern"),
        ("AB", "line", "rule"),
    ]


def test_a_rule_beats_an_entry_which_beats_the_model(kb):
    types = {"types": {"fruit": {"names": ["peach"]}, "colour": ""}, "keep": True}
    model = [("peach", "Food"), ("navy band", "Artist"), ("kimchi", "Food")]
    assert decided(answer("peach navy band kimchi", types, kb, model=model)) == [
        ("peach", "fruit", "rule"),
        ("navy", "colour", "entry"),
        ("kimchi", "Food", "model"),
    ]


def test_a_listed_name_still_gets_its_entry(kb):
    (entity,) = answer("navy", {"colour": {"names": ["navy"]}}, kb).entities
    assert (entity.source, entity.entry.title) == ("rule", "Navy")


def test_never_bars_a_name_and_its_parts_but_not_a_longer_one(kb):
    types = {
        "types": {"colour": {"names": ["teal"]}, "product type": "", "date": ""},
        "never": ["orange juice", "teal", "coffee", "kimchi", "today"],
        "keep": True,
    }
    text = "orange juice, teal coffee table, kimchi today, orange"
    tagged = answer(text, types, kb, model=[("kimchi", "Food")])
    assert [entity.text for entity in tagged.entities] == ["coffee table", "orange"]


def test_an_exact_type_gives_way_to_an_entry_that_holds_it(kb):
    assert decided(answer("28 days later for 2 hours", "Duration, brand", kb)) == [
        ("28 days later", "brand", "entry"),
        ("2 hours", "Duration", "pattern"),
    ]


def test_an_exact_types_name_is_free_for_the_users_own_meaning():
    assert decided(answer("medjool today", {"date": {"names": ["medjool"]}})) == [
        ("medjool", "date", "rule")
    ]


def test_a_model_that_types_by_name_brings_its_own_labels_and_matches(kb):
    tagged = answer("teal navy today", "colour, date", kb, model=[("teal", "colour")], by_name=True)
    assert decided(tagged) == [("teal", "colour", "model"), ("today", "date", "pattern")]
    assert Plan(read_types("colour, date"), [], by_name=True).open_types.labels == ("colour",)


def test_a_model_that_has_learnt_the_type_settles_a_match(kb):
    def taught(text, *model):
        found = [Entity(at := text.index(n), at + len(n), n, label, 0.9) for n, label in model]
        plan = Plan(read_types("brand, colour, product type"), ["brand", "product type"])
        return decided(Query(plan).answer(Document(text, found), [kb]))

    longer = ("dining table", "product type")
    assert taught("dining table", longer) == [(*longer, "model")]
    assert taught("orange", ("orange", "brand")) == [("orange", "brand", "entry")]
    assert taught("orange") == [("orange", "colour", "entry")]
    assert taught("coffee table", ("table", "brand")) == [("coffee table", "product type", "entry")]
    assert taught("peach lamp", ("peach lamp", "product type")) == [("peach", "colour", "entry")]
