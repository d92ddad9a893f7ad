import datetime
from contextlib import redirect_stdout

import pyarrow
import pyarrow.parquet


def test_a_folder_is_tagged_file_by_file(cli, file, tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    file("in/a.csv", "\ufeffn;text\r\n7;to lisbon\r\n")
    file("in/_SUCCESS", b"\0")
    columns = {"text": ["x", None], "day": [datetime.date(2020, 1, 2)] * 2, "w": [float("nan"), 1]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "in" / "sub" / "b.parquet")
    records = cli("tag", "--input", tmp_path / "in", "--only", "Food").records
    of_parquet = {"entities": [], "input_file": "sub/b.parquet", "day": "2020-01-02"}
    assert records == [
        {"id": "1", "text": "to lisbon", "entities": [], "input_file": "a.csv", "n": "7"},
        {"id": "1", "text": "x", "w": None, **of_parquet},
        {"id": "2", "text": "", "w": 1, **of_parquet},
    ]


def test_mistakes_are_named(cli, file, tmp_path):
    assert "holds no files" in cli("tag", "--input", tmp_path).error
    assert "cannot be read as Parquet" in cli("tag", "--input", file("a.parquet", "text")).error
    assert "input's folder" in cli("tag", "--input", tmp_path, "--output", tmp_path / "o").error


def test_parquet_may_hold_text_as_bytes_and_the_last_date(cli, tmp_path):
    last = pyarrow.array([253402300799], pyarrow.timestamp("s", "Europe/Berlin"))
    table = pyarrow.table({"text": ["café".encode()], "until": last})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    (record,) = cli("tag", "--input", tmp_path / "a.parquet").records
    assert (record["text"], record["until"]) == ("café", "9999-12-31T23:59:59Z")


def test_output_that_is_redirected_into_the_folder_is_refused(cli, tmp_path):
    with (tmp_path / "out.jsonl").open("w") as output, redirect_stdout(output):
        assert "both input and output" in cli("tag", "--input", tmp_path).error
