"""Each source is searched for what it is, whatever lies beside it."""

import gc
import math
import weakref
from itertools import product

import pytest
from support.knowledge import base_of, build, json_lines

import spanlore
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.names import NameFinder
from spanlore.linking.linker import Effort, Linker

PRODUCTS = [
    {"id": "p1", "title": "Velmo Runner", "kind": "running shoe"},
    {"id": "p2", "title": "Ornex Forte", "kind": "painkiller tablet"},
    {"id": "p3", "title": "Kestrel Stout", "kind": "dark beer"},
]
QUERIES = ["buy velmo runner", "is ornex forte safe", "a pint of kestrl stoot please"]
WORDS = [
    *("lake", "river", "town", "city", "large", "small", "north", "south", "old", "new"),
    *("hill", "vale", "near", "far", "buy", "is", "safe", "a", "of", "pint", "please", "stout"),
]
ARTICLES = [
    *({"title": word, "text": "a common word", "lang": "en"} for word in WORDS),
    *(
        {"title": f"{first} {second}", "text": f"{second} {third} {first}", "lang": "en"}
        for (first, second), third in zip(product(WORDS, WORDS), WORDS * 22, strict=True)
    ),
    {"id": "w", "title": "Lisbon", "text": "Lisbon is a city in Portugal", "lang": "en"},
    {"id": "v", "title": "Velmo Runnel", "text": "Velmo Runnel is a river", "lang": "en"},
]
PADDING = [{"title": f"item {number}", "kind": "spare part"} for number in range(600)]


@pytest.fixture(autouse=True)
def small_encyclopaedias(monkeypatch):
    monkeypatch.setattr("spanlore.knowledge.kb._MIN_ENCYCLOPAEDIA_NAMES", 400)
    monkeypatch.setattr("spanlore.knowledge.kb._MIN_SOURCE_NAMES", 20)


@pytest.fixture
def shop(file):
    return file("shop.jsonl", json_lines(*PRODUCTS))


@pytest.fixture
def wiki(file):
    return file("wiki.jsonl", json_lines(*ARTICLES))


def links(kb, texts=QUERIES):
    tagged = spanlore.load(kb=kb).tag_many(texts)
    return [[entity.entry.id for entity in each.entities if entity.entry] for each in tagged]


def test_a_catalogue_gets_the_same_links_whatever_its_size(tmp_path, shop):
    padded = base_of(tmp_path / "padded", *PRODUCTS, *PADDING)
    assert padded.encyclopaedic_sources == set()
    assert (
        links(build(tmp_path / "own", shop).path) == links(padded.path) == [["p1"], ["p2"], ["p3"]]
    )


@pytest.mark.parametrize("listed_rows", [0, 1000])
@pytest.mark.parametrize("way", ["added", "built together"])
def test_a_catalogue_gets_the_same_links_beside_an_encyclopaedia(
    tmp_path, shop, wiki, cli, way, listed_rows, monkeypatch
):
    monkeypatch.setattr("spanlore.knowledge.kb._MAX_LISTED_ROWS", listed_rows)
    kb = build(tmp_path / "kb", wiki, *([] if way == "added" else [shop])).path
    if way == "added":
        cli("kb", "add", shop, "--kb", kb)
    assert KnowledgeBase.open(kb).encyclopaedic_sources == {"wiki"}
    assert links(kb) == [["p1"], ["p2"], ["p3"]]
    assert links(kb, ["flights to lisbon", "fishing in velmo runnel"]) == [["w"], ["v"]]


def test_sources_whose_rows_interleave_are_told_apart(tmp_path, file, shop, cli):
    halves = [file(f"{at}.jsonl", json_lines(*ARTICLES[at::2])) for at in (0, 1)]
    kb = build(tmp_path / "kb", halves[0], source="wiki").path
    for path, source in ((shop, "shop"), (halves[1], "wiki")):
        cli("kb", "add", path, "--kb", kb, "--source", source)
    opened = KnowledgeBase.open(kb)
    for name, is_product in (("velmo runner", True), ("lisbon", False), ("velmo runnel", False)):
        assert bool(opened.catalogue.look_up(name)) == is_product
        assert bool(opened.encyclopaedia.look_up(name)) != is_product


def test_a_gazetteer_joins_the_encyclopaedia_that_knows_its_names(tmp_path, wiki, file):
    towns = [{"title": f"old {word}", "kind": "settlement"} for word in WORDS]
    stated = file("towns.jsonl", json_lines(*(each | {"lang": "en"} for each in towns)))
    kb = build(tmp_path / "kb", wiki, stated, file("mine.jsonl", json_lines(*towns)))
    assert kb.encyclopaedic_sources == {"wiki", "towns"}


def test_of_several_knowledge_bases_the_earlier_wins_a_tie(tmp_path):
    first = base_of(
        tmp_path / "a", {"id": "a", "title": "Orn", "kind": "lake", "aliases": ["Vega"]}
    )
    rows = ({"id": f"b-{name}", "title": name, "kind": "town"} for name in ("Orn", "Vega"))
    sources = Linker([first, base_of(tmp_path / "b", *rows)], 10).catalogues
    assert [each.link.id for each in sources.candidates("orn", None, 0)] == ["a", "b-Orn"]
    assert [each.link.id for each in sources.candidates("vega", None, 0)] == ["b-Vega", "a"]


def test_replaced_segments_close_without_garbage_collection(tmp_path, shop, wiki):
    model = spanlore.load(kb=build(tmp_path / "kb", wiki, shop).path)
    gc.disable()
    try:
        list(model.tag_many(QUERIES))
        (segment,) = model._knowledge.kbs[0]._segments
        held = [weakref.ref(each) for each in (segment, segment.store, segment.names, segment.near)]
        del segment
        build(tmp_path / "kb", shop)
        model.tag(QUERIES[0])
        assert [each() for each in held] == [None] * 4
    finally:
        gc.enable()


def test_an_encyclopaedia_is_searched_for_typos_only_where_one_is_likely(monkeypatch):
    searched, near = [], NameFinder.near

    def watched(finder, name, *rest, **options):
        searched.append(name)
        return near(finder, name, *rest, **options)

    monkeypatch.setattr(NameFinder, "near", watched)
    monkeypatch.setattr("spanlore.linking.linker.ENCYCLOPAEDIA", Effort(-math.inf, 1))
    (entity,) = spanlore.load().tag("she has never been to copenhagn").entities
    assert entity.entry.title == "Copenhagen"
    assert all("copenhagn" in name for name in searched)
