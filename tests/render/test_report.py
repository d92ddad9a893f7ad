import pytest
from support.browser import watched
from support.knowledge import base_of

import spanlore
from spanlore import Document

SCRIPT = "<script>alert(1)</script>"
ROWS = [  # Words, gold and predicted.
    (f"🚀 {SCRIPT} ana reis", [(2, 3, "PER")], []),
    ("او در تهران است", [(2, 2, "LOC")], [(2, 2, "<b>X</b>")]),
    ("rye bread now", [(0, 1, "Food")], [(1, 2, "Food")]),
    ("ana reis said so", [(0, 1, "PER")], [(0, 1, "PER"), (3, 3, "LOC")]),
]


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("gold.jsonl", "predicted.jsonl")]
    for column, path in enumerate(paths, 1):
        spanlore.write((Document.from_words(row[0].split(), row[column]) for row in ROWS), path)
    return paths


def test_the_report_sorts_errors_and_keeps_text_as_text(cli, files, tmp_path, browser):
    gold, predicted = files
    base, path = (
        base_of(tmp_path / "kb", {"title": "Ana Reis", "kind": "poet"}),
        tmp_path / "r.html",
    )
    options = ("--predictions", predicted, "--kb", base.path, "--against", gold)
    assert cli("evaluate", gold, *options, "--report", path).status == 0
    with watched(browser, path.as_uri(), viewport={"width": 360, "height": 640}) as page:
        page.goto(path.as_uri())
        kinds = ("missed", "wrong-type", "wrong-edges", "spurious")
        for kind, (text, *_) in zip(kinds, ROWS, strict=True):
            assert page.locator(f"#{kind} li p").all_text_contents() == [text]
        assert page.locator("#missed li .gold").all_text_contents() == ["ana reis"]
        assert (
            "".join(page.locator("#wrong-edges li .predicted").all_text_contents()) == "bread now"
        )
        assert (
            page.locator("#wrong-type li p").evaluate("e => getComputedStyle(e).direction") == "rtl"
        )
        assert page.locator("script").count() == 0
        assert "3 of the 4 errors" in page.locator("#knowledge").inner_text()
        assert "Macro-F1 is -83.33" in page.locator("#comparison").inner_text()
        assert page.get_by_title("LOC as <b>X</b>").inner_text() == "1"
        widths = page.locator(".plot div").evaluate_all("all => all.map(e => e.offsetWidth)")
        assert [width > 0 for width in widths] == [True, False, False, False]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_models_report_needs_no_base_and_never_replaces_an_input(cli, files, tmp_path):
    assert cli("evaluate", files[0], "--report", tmp_path / "r.html", "--json").json["macro"]
    assert "Add --kb" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "another --report" in cli("evaluate", files[0], "--report", files[0]).error
