"""A catalogue's kinds as types."""

import gc
import weakref

import pytest
from support.knowledge import base_of
from support.shop import shop

from spanlore.knowledge import census
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.text.document import Document
from spanlore.typeset.kinds import sample_titles
from spanlore.typeset.matching import find_matches
from spanlore.typeset.precedence import resolve
from spanlore.typeset.reading import read_types

TYPES = read_types(
    {
        "colour": "",
        "Product Types": "",
        "material": "",
        "maker": {"kinds": ["Brands", "manufacturer"]},
    }
)


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop") / "kb")


def matches(text, *kbs, lang=None):
    return find_matches(Document(text).words, kbs, TYPES, lang)


def test_all_matches_are_given_with_each_type_that_they_may_have(kb):
    assert {each[:3] for each in matches("orange juice", kb)} == {
        (0, 0, "colour"),
        (0, 0, "maker"),
        (0, 1, "Product Types"),
    }


@pytest.mark.parametrize(
    ("text", "title", "how", "edits"),
    [
        ("WEST ELM", "West Elm", "exact", 0),
        ("bed side table", "Bedside Table", "respaced", 0),
        ("nightstand", "Night Stand", "respaced", 0),
        ("levis", "Levi's", "respaced", 0),
        ("nightstands", "Night Stand", "plural", 0),
        ("coffee tables", "Coffee Table", "plural", 0),
        ("shelves", "Shelf", "plural", 0),
        ("batteries", "Battery", "plural", 0),
        ("sofa", "Sofas", "plural", 0),
        ("velvit", "Velvet", "typo", 1),
        ("coffee tabel", "Coffee Table", "typo", 1),
        ("refridgerater", "Refrigerator", "typo", 2),
    ],
)
def test_other_forms_of_a_name_match(kb, text, title, how, edits):
    whole = [each for each in matches(text, kb) if each[:2] == (0, len(text.split()) - 1)]
    assert [(each.entry.title, each.how, each.edits) for each in whole] == [(title, how, edits)]


@pytest.mark.parametrize(
    "text", ["beach", "wedding", "cable", "greet", "to go", "nayv", "west elk"]
)
def test_ordinary_and_short_words_are_no_typos(kb, text):
    assert matches(text, kb) == []


def test_the_dictionary_is_that_of_the_language(kb):
    assert [each.entry.title for each in matches("tablo", kb)] == ["Table"]
    assert [each.entry.title for each in matches("velours", kb, lang="fr")] == ["Velour"]
    assert matches("tabla", kb, lang="es") == matches("tablo", kb, lang="sv") == []


def test_a_neighbouring_word_is_no_typo_and_a_comma_parts_names(kb):
    assert [each[:2] for each in matches("a refrigeratr", kb)] == [(1, 1)]
    assert [each.entry.title for each in matches("navy, blue", kb)] == ["Navy"]


def test_a_name_of_another_kind_is_no_typo_and_the_earlier_base_wins(kb, tmp_path):
    entries = {"title": "Velvit", "kind": "shop"}, {"id": "n", "title": "navy", "kind": "colour"}
    other = base_of(tmp_path / "other", *entries)
    assert matches("velvit", kb, other) == []
    assert [each.entry.id for each in matches("navy", other, kb)] == ["n"]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("old navy orange juice", ["Old Navy", "Orange Juice"]),
        ("coffee tabel", ["Coffee Table"]),
        ("olld navy blue", ["Navy Blue"]),
    ],
)
def test_the_plain_resolver_prefers_long_and_exact_matches(kb, text, titles):
    assert [span.entry.title for span in resolve(matches(text, kb))] == titles


def test_samples_are_spread_over_each_types_kinds(kb):
    samples = sample_titles([kb], TYPES, 3)
    assert samples["colour"] == ("Navy", "Orange", "Green")
    assert samples["maker"] == ("Old Navy", "Orange", "West Elm")
    assert samples == sample_titles([KnowledgeBase.open(kb.path)], TYPES, 3)


def test_a_large_catalogue_is_only_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(census, "MAX_ROWS", 300)
    base = base_of(tmp_path / "kb", *({"title": f"c{n}", "kind": "colour"} for n in range(1000)))
    titles = sample_titles([base], TYPES, 1000)["colour"]
    assert not base.census.is_complete
    assert len(titles) <= 300
    assert (titles[0], titles[-1]) == ("c0", "c999")


def test_caches_do_not_keep_a_snapshot_open(kb):
    own = KnowledgeBase.open(kb.path)
    assert matches("velvit", own)
    assert sample_titles([own], TYPES, 1)["material"] == ("Velvet",)
    gone = weakref.ref(own)
    del own
    gc.collect()
    assert gone() is None
