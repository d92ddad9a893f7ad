"""A released model with static int8 scales opens with the same answers. It never changes."""

import json
import shutil
from pathlib import Path

import pytest
from support import released

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("format-*/static"))


@pytest.mark.parametrize("old", FOLDERS, ids=lambda path: path.name)
def test_it_answers_as_it_did(old, tmp_path):
    """int8 scores differ a little between processors."""
    text = (old / "static" / "answers.json").read_text(encoding="utf-8")
    answers = json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.03))
    assert any(record["entities"] for record in answers)
    assert released.tagged(old / "static", shutil.copytree(old / "kb", tmp_path / "kb")) == answers
