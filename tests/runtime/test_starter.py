"""The bundled model on text that breaks taggers."""

import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from support.knowledge import build
from support.toy import found

import spanlore
from spanlore.corpus.writing import tag_lines
from spanlore.runtime.loading import STARTER
from spanlore.text.groups import group_of


def names(document):
    assert all(document.text[e.start : e.end] == e.text for e in document.entities)
    return [entity.text for entity in document.entities]


def test_it_is_small_and_credits_its_sources():
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) <= 30e6
    card = (STARTER / "README.md").read_text(encoding="utf-8")
    assert "MultiCoNER" in card
    assert "all-MiniLM-L6-v2" in card


def test_tagging_never_imports_pytorch():
    code = (
        "import sys, spanlore, spanlore.cli.app;"
        "assert spanlore.load().tag('eli lilly sued').entities;"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_space_before_punctuation_makes_no_difference(starter):
    tight, spaced = starter.tag_many(["meet Ødegaard, now", "meet Ødegaard , now"])
    assert names(tight) == ["Ødegaard"]
    assert tight.entities == spaced.entities


@pytest.mark.xfail(strict=True, reason="The starter is known to answer these wrongly.")
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ana Reis - anareis@example.com", "Ana Reis"),
        ("the doctor prescribed ibuprofen for her migraine", "migraine"),
        ("it rained " * 400 + "ana reis left lisbon", "ana reis"),
        ("she covered hey jude live with the rolling stones", "hey jude"),
    ],
    ids=["before an address", "a common noun", "after much filler", "a song"],
)
def test_names_with_little_help_from_their_sentence(starter, text, name):
    assert name in names(starter.tag(text))


def test_a_possessive_is_no_part_of_the_name(starter):
    assert names(starter.tag("Ana Reis's book")) == ["Ana Reis"]


@pytest.mark.parametrize("odd", ["鑫", "\u200b", "\ufeff", "\x07", "", "</s>", "[SEP]"])
def test_one_tag_a_word(starter, odd):
    document = starter.tag_words(["ana", odd, "reis"])
    assert document.words == ["ana", odd, "reis"]
    assert len("".join(tag_lines([document])).split()) == 3


def test_empty_texts_have_empty_results(starter):
    assert list(map(names, starter.tag_many(["", "  ", "ana  reis"]))) == [[], [], ["ana  reis"]]
    assert starter.tag_words([]).entities == ()


@pytest.mark.parametrize("filler", ["it rained . ", "it rained "])
def test_the_end_of_a_long_text_is_read(starter, filler):
    assert names(starter.tag(filler * 400 + "ana reis left lisbon"))[-1] == "lisbon"


def test_a_name_after_a_huge_word_is_found(starter):
    assert "ana reis" in names(starter.tag("x7q" * 600 + " ana reis"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\u2600\ufe0f \U0001f680 Ana Reis", "Ana Reis"),
        (
            unicodedata.normalize("NFD", "a café in São Paulo"),
            unicodedata.normalize("NFD", "São Paulo"),
        ),
        ("İİİ she moved to İstanbul in may", "İstanbul"),
        ("\ud800 she moved to lisbon", "lisbon"),
    ],
)
def test_offsets_point_into_the_callers_string(starter, text, name):
    assert name in names(starter.tag(text))


@pytest.mark.parametrize("text", ["eli lilly sued", "she saw st. louis. ana reis's dog did. " * 9])
def test_case_makes_no_difference(starter, text):
    answers = [
        [(entity.start, entity.end, entity.label, entity.score) for entity in document.entities]
        for document in starter.tag_many([text, text.upper(), text.title()])
    ]
    assert answers[0]
    assert answers[0] == answers[1] == answers[2]


def test_an_ordinary_sentence_has_no_entity(starter):
    assert starter.tag("please call me back tomorrow").entities == ()


def test_an_answer_does_not_depend_on_the_batch_or_the_threads(starter):
    texts = ["she covered hey jude live", "lisbon " * 50, "", "he drove a ford mustang to ohio"]
    texts += [f"flights to {town}" for town in ("lisbon", "oslo", "PARIS", "%", "rome", "cairo")]
    alone = [starter.tag(text) for text in texts]
    assert list(spanlore.load(kb=None).tag_many(texts)) == alone
    assert list(spanlore.load(kb=None, threads=1).tag_many(texts[::-1])) == alone[::-1]


def test_coarse_gives_groups(starter):
    text = "paul mccartney lives in london"
    assert found(starter.tag(text, coarse=True)) == [("paul mccartney", "PER"), ("london", "LOC")]
    assert {group_of(label) for label in starter.labels} == {
        "LOC",
        "CW",
        "GRP",
        "PER",
        "PROD",
        "MED",
    }


def test_tag_many_is_lazy(starter):
    texts = iter(["lisbon"] * 100)
    next(starter.tag_many(texts, batch_size=10))
    assert len(list(texts)) == 90


def test_text_or_words_is_never_guessed(starter):
    for wrong in (
        lambda: starter.tag(["ana", "reis"]),
        lambda: starter.tag_words("ana reis"),
        lambda: starter.tag_many("ana reis"),
    ):
        with pytest.raises(TypeError, match="use tag"):
            wrong()


def test_a_catalogue_corrects_a_type_also_through_a_typo(starter, tmp_path):
    base = build(tmp_path / "kb", Path(__file__).parents[2] / "examples" / "catalogue.csv")
    texts = ["where is my cagoule", "anorka"]
    informed = spanlore.load(kb=base.path).tag_many(texts)
    for before, after in zip(starter.tag_many(texts), informed, strict=True):
        assert "Clothing" not in [entity.label for entity in before.entities]
        assert [(each.label, each.entry.id) for each in after.entities] == [("Clothing", "sku-4")]


def test_it_reaches_its_score_on_the_english_dev_set(starter, real_data):
    gold = spanlore.read(real_data / "multiconer2" / "en_dev.conll")
    assert spanlore.evaluate(gold, starter.tag_many(gold), resamples=0).macro.f1 >= 0.58
