"""The server's types and those of a request."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.service import service
from support.shop import TYPES, shop


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    shop(folder / "kb")
    (folder / "types.toml").write_text(TYPES, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def served(model, folder):
    with service("--model", model, "--kb", folder / "kb", "--types", folder / "types.toml") as own:
        yield own


def labels(served, text, **options):
    return [entity["label"] for entity in served.tag(text, **options)[0]["entities"]]


def test_the_servers_types_are_the_default(served):
    assert labels(served, "teal sofas") == ["colour", "product type"]
    assert labels(served, "teal sofas", knowledge=False) == ["colour"]
    assert served.ask("/v1/info").json["labels"][0]["name"] == "brand"


def test_requests_that_come_together_keep_their_own_types(served):
    def own(number):
        return labels(served, "teal", types={f"t{number % 20}": {"names": ["teal"]}})

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(own, range(60))) == [[f"t{n % 20}"] for n in range(60)]


def test_a_request_may_ask_for_values(served):
    (document,) = served.tag("tomorrow", types=["date"], today="2026-03-01")
    assert [(e["source"], e["value"]) for e in document["entities"]] == [("pattern", "2026-03-02")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": 5}, "must be a list"),
        ({"types": ["\ud800"]}, "cannot name a type"),
        ({"types": {"a": {"pattern": "("}}}, "not valid"),
        ({"types": {f"t{n}": {"pattern": "a"} for n in range(11)}}, "10 patterns"),
        ({"types": {"a": {"pattern": ".{500}"}}, "texts": ["x" * 20_000]}, "Send less"),
        ({"types": "date", "today": "soon"}, "is no date"),
        ({"only": ["Food"]}, "Choose from brand"),
    ],
)
def test_wrong_types_are_the_requests_fault(served, options, message):
    answer = served.ask("/v1/tag", json.dumps({"texts": ["x"], **options}))
    assert (answer.status, message in answer.json["detail"]) == (422, True)


def test_a_request_cannot_name_a_file(served, folder):
    answer = served.ask("/v1/tag", json.dumps({"texts": ["x"], "types": f"{folder}/types.toml"}))
    assert (answer.status, "looks like a file" in answer.json["detail"]) == (422, True)


def test_an_edit_counts_at_once_and_a_broken_one_is_logged_once(model, file):
    path = file("types.toml", '[types.colour]\nnames = ["teal"]')
    with service("--model", model, "--types", path) as served:
        assert labels(served, "teal") == ["colour"]
        path.write_text('[types.bird]\nnames = ["teal"]')
        assert labels(served, "teal") == ["bird"]
        path.write_text('[types.bird]\nname = ["teal"]')
        assert labels(served, "teal") == labels(served, "teal") == ["bird"]
        path.unlink()
        assert labels(served, "teal") == ["bird"]
        path.write_text('[types.duck]\nnames = ["teal"]')
        assert labels(served, "teal") == ["duck"]
        labels(served, "x", types={"a": {"names": ["secret"]}, "b": {"names": ["secret"]}})
        log = served.stop()
    assert log.count("types.toml:2: ") == 1
    assert "secret" not in log


def test_requests_that_come_together_keep_their_own_language(served):
    def day(lang):
        (document,) = served.tag("3/4/2026", types=["date"], lang=lang)
        return document["lang"], document["entities"][0]["value"]

    with ThreadPoolExecutor(8) as pool:
        days = list(pool.map(day, ["en-US", "fr"] * 10))
    assert days == [("en-US", "2026-03-04"), ("fr", "2026-04-03")] * 10
    assert served.tag("wie wird das wetter morgen", lang="auto")[0]["lang"] == "de"
    answer = served.ask("/v1/tag", json.dumps({"texts": ["a"], "lang": "german"}))
    assert (answer.status, "is no language code" in answer.text) == (422, True)
