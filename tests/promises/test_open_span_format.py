"""A released model with the head `open-span` opens with the same answers. It never changes."""

import json
import shutil
from pathlib import Path

import pytest
from support import knowledge, released_open

FOLDERS = sorted(Path(__file__).parent.glob("format-*/open-span"))


@pytest.fixture(params=FOLDERS, ids=lambda path: path.parent.name)
def old(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "old")


@pytest.fixture
def answers(old):
    """int8 scores differ a little between processors."""
    text = (old / "answers.json").read_text(encoding="utf-8")
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.03))


@pytest.fixture
def kb(old):
    return knowledge.build(old / "kb", old / "entries.jsonl").path


def test_it_types_and_links_as_it_did(old, kb, answers):
    assert released_open.answered(old / "model", kb) == answers


def test_pytorch_reads_its_graphs_back_and_answers_alike(old, kb, answers, monkeypatch):
    monkeypatch.setattr("spanlore.runtime.loading.Hardware.uses_graphs", lambda *_: False)
    assert released_open.answered(old / "model", kb) == answers
