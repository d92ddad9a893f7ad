import csv
import json
import os
import subprocess
import sys

import pytest

TEXT = "we like ana reis a lot"


@pytest.fixture
def tag(cli, model):
    return lambda *arguments, **options: cli("tag", "--model", model, *arguments, **options)


def test_a_pipe_gets_records(tag):
    (record,) = tag(TEXT).records
    assert 0.5 < record["entities"][0].pop("score") <= 1
    entity = {"start": 8, "end": 16, "text": "ana reis", "label": "Artist"}
    assert record == {"id": "1", "text": TEXT, "entities": [entity]}


def test_standard_input_is_lines_or_records_whose_other_keys_pass_through(tag):
    assert [record["text"] for record in tag(stdin=f"{TEXT}\n\n[1] b\n").records] == [
        TEXT,
        "",
        "[1] b",
    ]
    given = {"id": 7, "text": TEXT, "user": {"name": "é"}, "entities": "stale"}
    (record,) = tag("--input", "-", stdin=json.dumps(given)).records
    assert (record["id"], record["user"], len(record["entities"])) == (7, {"name": "é"}, 1)


def test_conll_keeps_its_words_and_tags_are_the_submission_form(tag, file):
    path = file("test.conll", "# id a\nmira _ _\nis _ _\nhere,now _ _\n\n# id b\nwe _ _\n")
    assert tag("--input", path, "--format", "tags").out == "B-Artist\nO\nO\n\nO\n\n"
    assert tag("--input", path, "--format", "conll").out.startswith(
        "# id a\nmira _ _ B-Artist\nis _ _ O\nhere,now _ _ O\n\n# id b\n"
    )


def test_the_outputs_extension_chooses_the_format(tag, file, tmp_path):
    table = file("in.csv", f"query;shop\n{TEXT};north\n")
    assert tag("--input", table, "--column", "query", "--output", tmp_path / "out.csv").status == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["entity"], row["label"], row["shop"]) == ("ana reis", "Artist", "north")


def test_text_stays_text_in_a_table_and_a_page(tag):
    text = f"{TEXT} [red]x[/b] \x1b[2J <script>"
    table = tag(text, "--format", "table").out
    assert "[red]x[/b]" in table
    assert "\x1b" not in table
    assert "&lt;script&gt;" in tag(text, "--format", "html").out
    assert "<script>" not in tag("--format", "html", stdin='{"id": "<script>", "text": ""}').out


def test_a_bad_row_is_named_after_the_rows_before_it_and_can_be_skipped(tag, file):
    path = file("a.jsonl", '{"text": null}\n{"text": 42}\n{"text": "\\ud800"}\n{"text": "a\\nb"}\n')
    stopped = tag("--input", path)
    assert "a.jsonl:3" in stopped.error
    assert len(stopped.out.splitlines()) == 2
    skipped = tag("--input", path, "--on-error", "skip")
    assert [(r["id"], r["text"]) for r in skipped.records] == [
        ("1", ""),
        ("2", "42"),
        ("4", "a\nb"),
    ]
    assert "a.jsonl:3" in skipped.err


def test_mistakes_get_one_line(tag, file, tmp_path):
    path = file("a.txt", TEXT)
    assert "No such file" in tag("--input", tmp_path / "none.txt").error
    assert "one or the other" in tag(TEXT, "--input", path).error
    assert "is the input" in tag("--input", path, "--output", path).error
    assert "is a folder" in tag(TEXT, "--output", tmp_path).error
    assert "a.txt" in tag(TEXT, "--output", path / "below.jsonl").error
    assert "FILE.csv" in tag(TEXT, "--output", tmp_path / "a.xlsx").error
    assert "no known encoding" in tag("--input", path, "--encoding", "klingon").error
    assert path.read_text() == TEXT


def test_it_answers_line_by_line_in_utf8_and_ends_quietly_when_the_pipe_closes(model):
    command = [sys.executable, "-m", "spanlore", "tag", "--model", model, "--batch-size", "1"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(command, bufsize=0, env=environment, **pipes) as process:
        process.stdin.write("李明 is here\n".encode())
        assert json.loads(process.stdout.readline())["entities"][0]["text"] == "李明"
        process.stdout.close()
        process.stdin.write(b"more\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_only_and_threshold_leave_entities_out(tag):
    def found(*options):
        return [entity["text"] for entity in tag(TEXT, *options).records[0]["entities"]]

    assert found("--only", "Food, Artist", "--threshold", 0.5) == ["ana reis"]
    assert found("--only", "Food") == []
    assert "from 0 to 1" in tag(TEXT, "--threshold", 80).error
    assert "Choose from Artist, Food" in tag(TEXT, "--only", "Car").error
