"""Folders that a release wrote open with the same answers. These fixtures never change."""

import json
import shutil
from pathlib import Path

import pytest
from support import released, toy
from support.knowledge import json_lines

import spanlore
from spanlore.knowledge import manifest as knowledge_manifest
from spanlore.runtime import manifest as model_manifest

VERSIONS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def old(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "old")


@pytest.fixture
def answers(old):
    """int8 scores differ a little between processors."""
    text = (old / "answers.json").read_text(encoding="utf-8")
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.03))


def test_the_newest_format_has_its_fixtures():
    newest = max(knowledge_manifest.FORMAT, model_manifest.FORMAT)
    assert f"format-{newest}" in [path.name for path in VERSIONS]


@pytest.mark.parametrize("name", released.MODELS)
def test_a_model_tags_as_it_did(old, answers, name):
    assert released.tagged(old / name, old / "kb") == answers[name]


def test_its_weights_can_be_exported_and_trained_further(old, answers, tmp_path):
    spanlore.export(old / "tagger", precision="float")
    assert released.tagged(old / "tagger", old / "kb") == answers["tagger"]
    options = {"start_from": old / "tagger", "settings": toy.SETTINGS, "device": "cpu"}
    model = spanlore.train(toy.sentences(120), output=tmp_path / "new", **options)
    assert toy.found(model.tag("so it was lisbon")) == [("lisbon", "HumanSettlement")]


def test_a_base_answers_as_it_did_also_with_new_indexes(old, answers, cli):
    assert released.known(old / "kb") == answers["kb"]
    assert cli("kb", "reindex", "--kb", old / "kb").status == 0
    *shown, searched = released.known(old / "kb")
    assert shown == answers["kb"][:-1]
    found, expected = (each["paragraphs"] for each in (searched, answers["kb"][-1]))
    assert [each["id"] for each in found] == [each["id"] for each in expected]


def test_a_base_takes_new_entries(old, answers, cli, file):
    cli("kb", "add", file("new.jsonl", json_lines({"title": "Vega"})), "--kb", old / "kb")
    (entry,) = cli("kb", "show", "vega", "--kb", old / "kb", "--json").json
    assert entry["title"] == "Vega"
    assert released.known(old / "kb") == answers["kb"]
