import json
import subprocess
import sys

import pandas
import polars
import pytest

import spanlore
from spanlore import Document, Entity
from spanlore.corpus.writing import csv_lines
from spanlore.text.document import Link

TEXTS = ["hey jude by the beatles", None, "", "marie curie was born in warsaw"]


def expected(ner, **options):
    return [
        (position, each.text, each.label, each.start, each.end)
        for position, document in enumerate(ner.tag_many(TEXTS, **options))
        for each in document.entities
    ]


@pytest.mark.parametrize("dtype", [object, "string", "category", None])
@pytest.mark.parametrize(
    "index",
    [
        pandas.RangeIndex(4),
        pandas.Index(["a", "b", "b", "a"], name="id"),
        pandas.MultiIndex.from_product([["x", "y"], [2, 1]], names=["shop", "day"]),
    ],
)
def test_pandas_rows_have_their_texts_index(starter, dtype, index):
    frame = spanlore.tag_column(starter, pandas.Series(TEXTS, index, dtype))
    rows = [(index[position], *rest) for position, *rest in expected(starter)]
    assert len(rows) > 2
    assert list(frame[["entity", "label", "start", "end"]].itertuples(name=None)) == rows
    assert frame.index.names == index.names


def test_polars_rows_join_on_their_position_and_options_pass(starter):
    texts = polars.DataFrame({"query": TEXTS})
    frame = spanlore.tag_column(starter, texts["query"], coarse=True)
    rows = frame.select("row", "entity", "label", "start", "end").rows()
    assert rows == expected(starter, coarse=True)
    joined = texts.with_row_index("row").join(frame, on="row")
    assert joined["query"].to_list() == joined["text"].to_list()


@pytest.mark.parametrize("library", [pandas, polars])
@pytest.mark.parametrize("cells", [[], [None], [float("nan")]])
def test_an_empty_result_has_the_usual_columns_and_types(starter, library, cells):
    empty, full = (spanlore.tag_column(starter, library.Series(each)) for each in (cells, TEXTS))
    assert len(empty) == 0
    assert (list(empty.columns), list(empty.dtypes)) == (list(full.columns), list(full.dtypes))


class Canned:
    """Gives every text a linked entity and an amount."""

    def tag_many(self, texts):
        linked = Entity(0, 1, "5", "brand", 0.5, entry=Link("b1", "Five", "en"), source="entry")
        amount = Entity(1, 3, "01", "quantity", source="pattern", value={"amount": 1})
        return (Document(text, (linked, amount)) for text in texts)


@pytest.mark.parametrize("library", [pandas, polars])
def test_entries_and_values_have_the_columns_of_the_csv(library):
    frame = spanlore.tag_column(Canned(), library.Series([501]))
    header = next(csv_lines(Canned().tag_many(["501"]))).strip().split(",")[1:]
    assert [name for name in frame.columns if name in header] == header
    assert list(frame["text"]) == ["501", "501"]
    assert (frame["entry_id"].to_list()[0], frame["entry_title"].to_list()[0]) == ("b1", "Five")
    assert list(frame["entity_source"]) == ["entry", "pattern"]
    assert json.loads(frame["entity_value"].to_list()[1]) == {"amount": 1}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pandas.DataFrame({"text": ["a"]}), r"not a DataFrame.* df\['text'\]"),
        (["a"], "not a list"),
        (polars.Series([["a", "b"]]), "a list at position 0"),
    ],
)
def test_anything_but_a_column_of_texts_is_refused(starter, column, message):
    with pytest.raises(spanlore.SpanloreError, match=message):
        spanlore.tag_column(starter, column)


def test_neither_library_is_imported():
    program = (
        "import sys, spanlore; spanlore.tag_column; print({'pandas', 'polars'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
