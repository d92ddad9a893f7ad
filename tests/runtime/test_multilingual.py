"""The included multilingual model, in each of its languages."""

import pytest

import spanlore
from spanlore.runtime.loading import MULTILINGUAL


@pytest.fixture(scope="module")
def ner():
    return spanlore.load("multilingual")


def found(document):
    return {entity.text: entity.label for entity in document.entities}


def test_it_is_small_and_credits_its_sources():
    assert sum(path.stat().st_size for path in MULTILINGUAL.rglob("*") if path.is_file()) <= 45e6
    card = (MULTILINGUAL / "README.md").read_text(encoding="utf-8")
    assert all(name in card for name in ("MultiCoNER", "GermEval", "multilingual-MiniLM-L12-v2"))


def test_it_has_the_english_models_labels(ner, starter):
    assert ner.labels == starter.labels


@pytest.mark.parametrize(
    ("lang", "text", "town"),
    [
        ("bn", "তিনি কলকাতা শহরে থাকেন", "কলকাতা"),
        ("de", "sie zog später nach leipzig", "leipzig"),
        ("en", "she later moved to lisbon", "lisbon"),
        ("es", "se mudó después a sevilla", "sevilla"),
        ("fa", "او در شیراز زندگی می‌کند", "شیراز"),
        ("fr", "elle a ensuite vécu à marseille", "marseille"),
        ("hi", "वह मुंबई में रहती है", "मुंबई"),
        ("it", "si è poi trasferita a napoli", "napoli"),
        ("pt", "mudou-se depois para coimbra", "coimbra"),
        ("sv", "hon flyttade senare till uppsala", "uppsala"),
        ("uk", "вона довго жила у львові", "львові"),
        ("zh", "她后来搬到了上海", "上海"),
    ],
)
def test_a_town_in_each_language(ner, lang, text, town):
    assert found(ner.tag(text, lang=lang)) == {town: "HumanSettlement"}


@pytest.mark.parametrize(
    ("lang", "text"),
    [("de", "wie wird das wetter morgen"), ("es", "a qué hora abre mañana"), ("zh", "现在几点了")],
)
def test_a_query_with_no_name_has_no_entity(ner, lang, text):
    assert found(ner.tag(text, lang=lang)) == {}


@pytest.mark.parametrize("name", ["münchen", "München", "münchem"])
def test_a_title_in_another_language_leads_to_the_packs_entry(cli, name):
    (record,) = cli("tag", "--lang", "de", f"ein zug nach {name}").records
    assert [(e["text"], e["entry"]["title"]) for e in record["entities"]] == [(name, "Munich")]


@pytest.mark.parametrize("types", [("person", "city"), ("persona", "ciudad")])
def test_types_are_named_in_english_or_in_the_texts_language(ner, types):
    document = ner.tag("messi vive en miami", lang="es", types=list(types))
    assert found(document) == dict(zip(("messi", "miami"), types, strict=True))


KNOWN_MISS = pytest.mark.xfail(strict=True, reason="The model is known to answer this wrongly.")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("pablo picasso nació en málaga", "málaga"),
        pytest.param("shakira canta en sevilla", "shakira", marks=KNOWN_MISS),
    ],
)
def test_types_by_name_find_a_name_beside_a_verb(ner, text, name):
    assert name in found(ner.tag(text, lang="es", types=["person", "city"]))


def test_chinese_in_longer_words(cli, file):
    words = ["作家", "鲁迅", "出生", "于", "绍兴", "。"]
    path = file("words.conll", "".join(f"{word}\tO\n" for word in words))
    types = "person, location"
    (record,) = cli(
        "tag", "--lang", "zh", "--types", types, "--format", "jsonl", "--input", path
    ).records
    assert [each["text"] for each in record["entities"]] == ["鲁迅", "绍兴"]


def test_farsi_in_arabic_letter_forms(ner):
    assert list(found(ner.tag("علي كريمي در تهران بازي كرد", lang="fa"))) == ["علي كريمي", "تهران"]


def test_one_text_never_changes_anothers_answer(ner):
    texts = [f"sie zog nach {town}" for town in ("leipzig", "berlin", "hamburg", "paris")]
    alone = spanlore.load("multilingual")
    assert list(ner.tag_many(texts, lang="de")) == [alone.tag(text, lang="de") for text in texts]


def test_it_has_an_early_exit():
    document = spanlore.load(lang="de", fast=True).tag("sie zog später nach leipzig")
    assert found(document) == {"leipzig": "HumanSettlement"}


def test_an_elided_article_is_no_part_of_the_name(ner):
    assert list(found(ner.tag("il a visité l'espagne en 1990", lang="fr"))) == ["espagne"]
