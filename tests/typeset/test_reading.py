"""Types in each form that users give them, and the messages for their mistakes."""

import pickle
from pathlib import Path

import pytest
from support.shop import TYPES

from spanlore import SpanloreError
from spanlore.typeset.definitions import TypeDefinition, TypeSet
from spanlore.typeset.reading import parse_types, read_types

TWO = TypeSet((TypeDefinition("brand"), TypeDefinition("product type")))


@pytest.mark.parametrize(
    "given",
    [
        "brand, product type",
        " brand，product type, ",
        ["brand", "product type"],
        {"brand": "", "product type": {}},
        {"types": ["brand", "product type"]},
        TWO,
    ],
)
def test_each_form_gives_the_same_types(given):
    assert read_types(given) == TWO


def test_a_dict_has_descriptions_or_tables_or_a_whole_file():
    types = {"dish": "food on a menu", "colour": {"names": ["navy", "navy"]}}
    expected = (TypeDefinition("dish", "food on a menu"), TypeDefinition("colour", names=("navy",)))
    assert read_types(types) == TypeSet(expected)
    whole = read_types({"types": types, "keep": True, "never": ["x"]})
    assert whole == pickle.loads(pickle.dumps(whole)) == TypeSet(expected, True, ("x",))
    assert read_types({"keep": "a castle's tower"}).labels == ("keep",)


@pytest.mark.parametrize("text", [TYPES, "\ufeff" + TYPES.replace("\n", "\r\n")])
def test_a_file_is_read_as_any_editor_saves_it(file, text):
    types = read_types(str(file("types.toml", text)))
    assert (types.labels, types.never) == (
        ("brand", "colour", "product type", "sku"),
        ("sterling",),
    )
    assert types.types[1].names == ("teal", "champagne bronze")
    assert types.types[3].pattern == r"[A-Z]{2}-\d{4}"


def test_a_file_is_read_again_only_once_it_has_changed(file):
    path = file("types.toml", "[types.a]")
    assert read_types(path) is read_types(path)
    path.write_text("[types.other]")
    assert read_types(path).labels == ("other",)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("description", "descripton", 5, "Did you mean 'description'"),
        ("names", "name", 9, "Did you mean 'names'"),
        ("never", "nevr", 2, "Did you mean 'never'"),
        ("[types.sku]", "[type.sku]", 17, "Did you mean 'types'"),
        ("[types.sku]", "[sku]", 17, "written [types.sku]"),
        ("[types.sku]", "[types.Brand]", 17, "repeats the type 'brand'"),
        ("[types.sku]", "[types.brand]", 17, "each of its keys once"),
        ("[types.sku]", "[types.item code]", 17, '[types."product type"]'),
        ("[types.sku]", "[types.sku]\nkeep = true", 18, "above the first"),
        ('"champagne bronze"', '"..."', 11, "no letter"),
        ("never =", "never\xa0=", 2, "no-break spaces"),
        ('"teal"', "5", 9, "Put it in quotes"),
        ('"teal"', "“teal”", 10, "curly"),
        ('["sofa", "café table"]', '"sofa"', 15, "must be a list"),
        ("'[A-Z]{2}-\\d{4}'", '"\\d+"', 18, "single quotes"),
        ("'[A-Z]{2}-\\d{4}'", '"\\bx"', 18, "single quotes"),
        ("[A-Z]{2}", "(?<=a)", 18, "look-behind"),
        ("[A-Z]{2}", "\\pL{900}", 18, "too large"),
    ],
)
def test_a_mistake_names_its_line_and_the_remedy(file, old, new, line, message):
    path = file("types.toml", TYPES.replace(old, new))
    with pytest.raises(SpanloreError) as error:
        read_types(path)
    assert str(error.value).startswith(f"{path}:{line}: ")
    assert message in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused(file, encoding):
    with pytest.raises(SpanloreError, match="Save the file as UTF-8"):
        read_types(file("types.toml", TYPES.encode(encoding)))


@pytest.mark.parametrize("path", ["types.tml", "./types", "conf/types", "a\\types", Path("types")])
def test_a_mistyped_path_is_no_type(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    Path("conf").mkdir()
    with pytest.raises(SpanloreError, match="no types file"):
        read_types(path)


def test_a_name_may_have_a_slash_a_dot_or_a_half_space():
    assert read_types("Medication/Vaccine").labels == ("Medication/Vaccine",)
    assert read_types("node.js,").labels == ("node.js",)
    assert read_types("نرم\u200cافزار, a\xa0b").labels == ("نرم\u200cافزار", "a\xa0b")


def test_parsing_opens_no_file(file, monkeypatch):
    monkeypatch.chdir(file("shop", TYPES).parent)
    assert parse_types("shop").labels == ("shop",)
    for given in (str(path := file("types.toml", TYPES)), ["types.toml"], path):
        with pytest.raises(SpanloreError):
            parse_types(given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "no type"),
        ([], "no type"),
        ([f"t{n}" for n in range(201)], "at most 200"),
        ("x" * 1_000_000, "over 100 characters"),
        ({"a": "x" * 1001}, "over 1,000 characters"),
        ({"a": {"examples": ["x"] * 101}}, "at most 100"),
        ({"a": {"names": ["x" * 201]}}, "over 200 characters"),
        ({"colour": ["navy"]}, "'names' or 'examples'"),
        (["a\x1bb"], "cannot name a type"),
        ([1], "is no name"),
        (5, "must be a list"),
        ("brand; colour", "commas"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_limits_and_wrong_shapes_are_refused(given, message):
    with pytest.raises(SpanloreError, match=message):
        read_types(given)
