import json

import openpyxl
import pytest
from support.knowledge import build, everything, json_lines

from spanlore import SpanloreError
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
from spanlore.knowledge.writing import operations
from spanlore.workers import Work

KINDS = "brand, colour, product type"
CSV = """sku,Brand,Colour,Product_Type
1,Orange,Navy|Orange,sofa
2,ORANGE , navy,bed  frame
3,N/A,-,
"""
VALUES = {
    ("brand", "Orange"),
    ("colour", "Navy"),
    ("colour", "Orange"),
    ("product type", "sofa"),
    ("product type", "bed frame"),
}
RECORDS = [
    {"sku": 1, "brand": {"name": "Orange"}, "colour": ["Navy", "Orange"], "productType": "sofa"},
    {"sku": 2, "brand": None, "colour": "navy", "productType": "bed frame"},
    {"sku": 3},
]


@pytest.fixture
def values(tmp_path):
    def read(path, kinds=KINDS, **options):
        entries = everything(build(tmp_path / "kb", path, kinds=kinds, **options))
        return sorted((entry.kind, entry.title) for entry in entries)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("products.csv", CSV),
        ("products.csv", "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n")),
        ("products.csv", "Spring range,,,\n\n" + CSV + CSV),
        ("products.tsv", CSV.replace(",", "\t")),
        ("products.jsonl", json_lines(*RECORDS)),
        ("products.json", json.dumps(RECORDS, indent=2)),
    ],
)
def test_each_value_of_each_kind_is_one_entry(values, file, name, content):
    assert values(file(name, content)) == sorted(VALUES)


def test_a_sheet_with_numbers_and_errors(values, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our range"], [], ["Brand", "Size"], ["Orn", 42.0], ["#N/A", "#REF!"]]:
        book.active.append(row)
    book.save(tmp_path / "products.xlsx")
    assert values(tmp_path / "products.xlsx", "brand,size") == [("brand", "Orn"), ("size", "42")]


def test_an_html_escape_is_no_list(values, file):
    path = file("a.csv", "brand\nBlack &amp; Decker;R&D;Orn\n")
    assert [name for _, name in values(path, "brand")] == ["Black & Decker", "Orn", "R&D"]


def test_columns_may_be_renamed_share_a_kind_and_have_another_separator(values, file):
    path = file("products.csv", "Main,Trim\nred/blue,N/A\nred,green\n")
    found = values(path, "colour=Main,colour=Trim", alias_separator="/")
    assert found == [("colour", "blue"), ("colour", "green"), ("colour", "red")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", CSV, {"kinds": "brand,color"}, "no column 'color'. The nearest is 'Colour'"),
        ("a.csv", "Range\n" + CSV, {"kinds": "color"}, "The nearest is 'Colour'"),
        ("a.csv", CSV, {"kinds": "weight"}, r"some of \['sku', 'Brand'"),
        ("a.jsonl", json_lines(*RECORDS), {"kinds": "color"}, "The nearest is 'colour'"),
        ("a.jsonl", '{"brand": {"id": 1}}', {"kinds": "brand"}, "a.jsonl:1: 'brand' holds nested"),
        ("a.csv", "brand\n" + "x," * 600, {"kinds": "brand"}, "a.csv:2: .*--alias-separator"),
        ("a.csv", CSV, {"kinds": "brand,,colour"}, "--kinds cannot have ''"),
        ("a.csv", CSV, {"kinds": "brand", "columns": "title=sku"}, "Give one"),
    ],
)
def test_mistakes_name_their_remedy(values, file, name, content, options, message):
    with pytest.raises(SpanloreError, match=message):
        values(file(name, content), **options)


def test_a_column_without_values_gets_a_warning(values, file, caplog):
    assert values(file("a.csv", "brand,colour\nOrn,\n"), "brand,colour") == [("brand", "Orn")]
    assert "no values of the kind 'colour'" in caplog.text


def test_a_later_export_changes_only_the_values_that_differ(values, file, tmp_path):
    values(file("products.csv", CSV))
    later = file("products.csv", CSV.replace("1,Orange,Navy|Orange", "1,Orange,Teal|Navy"))
    inputs = open_inputs([later], InputOptions(kinds=KINDS))
    _, changed = operations.add(inputs, tmp_path / "kb", Work(), sync=True)
    assert (changed["added"], changed["removed"]) == (1, 1)
    ids = {entry.id for entry in everything(KnowledgeBase.open(tmp_path / "kb"))}
    assert {"products:und:brand:Orange", "products:und:colour:Teal"} <= ids
    assert "products:und:colour:Orange" not in ids
