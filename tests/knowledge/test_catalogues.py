import lzma

import openpyxl
import pytest
from support.knowledge import build, everything, json_lines, named

from spanlore import SpanloreError

CSV = "id,title,kind,aliases\nsku-1,Aspirin,painkiller,ASA|Ascal\nsku-2,Café Orn,,\n"
ENTRIES = [
    {
        "id": "sku-1",
        "title": "Aspirin",
        "lang": "und",
        "kind": "painkiller",
        "aliases": ["ASA", "Ascal"],
    },
    {"id": "sku-2", "title": "Café Orn", "lang": "und"},
]


@pytest.fixture
def read(tmp_path, file):
    def records(name, content, **options):
        base = build(tmp_path / "kb", file(name, content), **options)
        return [entry.to_dict() for entry in everything(base)]

    return records


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        "Our products,,,\n\n" + CSV.replace("\n", "\n,,,\n"),
        CSV.replace("title", "Name").replace("kind", " Type "),
    ],
)
def test_a_catalogue_as_people_save_it(read, content):
    assert read("shop.csv", content) == ENTRIES


def test_every_text_format_may_be_compressed(read):
    assert read("shop.csv.xz", lzma.compress(CSV.encode())) == ENTRIES
    assert read("shop.jsonl.xz", lzma.compress(json_lines(*ENTRIES).encode())) == ENTRIES


def test_another_encoding_is_named_or_refused(read):
    assert read("shop.csv", CSV.encode("cp1252"), encoding="cp1252") == ENTRIES
    with pytest.raises(SpanloreError, match=r"shop.csv:3.*--encoding"):
        read("shop.csv", CSV.encode("cp1252"))


def test_columns_map_a_workbooks_headers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Stock, May"], ["No.", "Product", "Hindi"], [17, "Aspirin", "एस्पिरिन"]):
        book.active.append(row)
    book.save(path := tmp_path / "shop.xlsx")
    with pytest.raises(SpanloreError, match="--columns title=HEADER"):
        build(tmp_path / "kb", path)
    base = build(tmp_path / "kb", path, columns="id=No.,title=Product,titles.hi=Hindi")
    assert [entry.id for entry in named(base, "एस्पिरिन")] == ["17"]


def test_a_list_has_bare_names_unless_it_is_given_a_kind(file, tmp_path):
    path = file("bands.txt", "\ufeffThe Orns\r\n\r\n Vega \r\n")
    assert build(tmp_path / "a", path).info()["bare_names"] == 2
    assert named(build(tmp_path / "b", path, kind="band"), "vega")[0].kind == "band"


def test_namesakes_never_overwrite_each_other(read):
    lake, film = {"title": "Orn", "text": "A lake."}, {"title": "Orn", "text": "A film."}
    records = read("a.jsonl", json_lines(lake, film, lake, film))
    assert [(each["id"], each["text"]) for each in records] == [
        ("a:und:Orn", "A lake."),
        ("a:und:Orn#2", "A film."),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "no name"}', "no title"),
        ('{"title": "B", "id": "1"}', "an earlier entry has the id"),
        ('{"title": "B", "lang": "../x"}', "lang"),
        ('{"title": "B", "aliases": [["C"]]}', "aliases"),
        ('{"title": "' + "B" * 501 + '"}', "500"),
        ('{"title": "\\ud800"}', "title"),
        ('{"title": ', "JSON"),
    ],
)
def test_a_bad_entry_is_named_and_can_be_skipped(read, line, message):
    content = f'{{"title": "A", "id": "1"}}\n{line}\n{{"title": "Z"}}\n'
    with pytest.raises(SpanloreError, match=f"a.jsonl:2.*{message}"):
        read("a.jsonl", content)
    assert [each["title"] for each in read("a.jsonl", content, on_error="skip")] == ["A", "Z"]
