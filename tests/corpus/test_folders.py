import datetime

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
