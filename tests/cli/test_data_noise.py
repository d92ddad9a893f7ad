import json

import pytest
from rapidfuzz.distance import OSA
from support import toy

import spanlore


@pytest.fixture
def clean(tmp_path):
    spanlore.write(toy.sentences(60), tmp_path / "clean.conll")
    return tmp_path / "clean.conll"


def test_each_entity_gets_one_typo_and_all_else_stays(cli, clean, tmp_path):
    assert cli("data", "noise", clean, "--output", tmp_path / "noisy.conll").status == 0
    pairs = zip(spanlore.read(clean), spanlore.read(tmp_path / "noisy.conll"), strict=True)
    for before, after in pairs:
        assert after.meta["noisy"] is True
        changed = sum(a != b for a, b in zip(before.words, after.words, strict=True))
        assert changed == len(before.entities)
        for old, new in zip(before.entities, after.entities, strict=True):
            assert old.label == new.label
            assert old.text != new.text


def test_the_seed_and_the_share_decide(cli, clean):
    def noise(*options):
        return cli("data", "noise", clean, *options).records

    assert noise() == noise("--seed", 1) != noise("--seed", 2)
    assert noise("--share", 0) == cli("data", "convert", clean).records
    assert 10 < sum("noisy" in record for record in noise("--share", 0.4)) < 45


@pytest.mark.parametrize("seed", range(8))
def test_offsets_follow_a_raw_text_even_inside_a_word(cli, file, seed):
    record = {"text": "🎉 #lisbonfood,  rye bread!", "label": [[3, 9, "Town"], [16, 25, "Food"]]}
    (noisy,) = cli("data", "noise", file("a.jsonl", json.dumps(record)), "--seed", seed).records
    town, food = (entity["text"] for entity in noisy["entities"])
    assert noisy["text"] == f"🎉 #{town}food,  {food}!"
    assert town != "lisbon"


def test_the_input_is_never_overwritten(cli, clean):
    assert "is the input" in cli("data", "noise", clean, "--output", clean).error


def noisy_words(cli, file, words, typo, seeds=25):
    """Each way in which a name of these words comes out, between two other words."""
    tags = ["O", "B-Name", *["I-Name"] * (len(words) - 1), "O"]
    record = json.dumps({"tokens": ["see", *words, "now"], "ner_tags": tags})
    path = file("a.jsonl", f"{record}\n" * seeds)
    cli("data", "noise", path, "--typo", typo, "--output", path.with_name("noisy.conll"))
    documents = spanlore.read(path.with_name("noisy.conll"))
    for each in documents:
        assert each.words == ["see", *each.entities[0].text.split(), "now"]
    return {each.entities[0].text for each in documents}


def test_two_edits_are_two_away_and_spare_a_short_word(cli, file):
    assert {OSA.distance(n, "lisbon") for n in noisy_words(cli, file, ["lisbon"], "two-edits")} == {
        2
    }
    assert noisy_words(cli, file, ["rye"], "two-edits") == {"rye"}


@pytest.mark.parametrize(
    ("word", "spellings"),
    [
        ("Phil", {"Fil"}),
        ("cobb", {"kobb", "cob"}),
        ("1100", {"1100"}),
        ("київ", {"кіїв", "кїїв", "киів", "киив"}),
    ],
)
def test_a_phonetic_spelling_keeps_the_sound(cli, file, word, spellings):
    assert noisy_words(cli, file, [word], "phonetic") == spellings


def test_a_space_is_dropped_or_added_and_the_words_follow(cli, file):
    assert noisy_words(cli, file, ["new", "york"], "spaces") == {"newyork", "new yo rk"}
