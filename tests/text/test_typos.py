import random

import pytest
from anyascii import anyascii
from rapidfuzz.distance import OSA

from spanlore.text.typos import misspell


def slips(word, lang=None):
    return {misspell(word, random.Random(seed), lang) for seed in range(600)}


@pytest.mark.parametrize("word", ["lisbon", "Müller", "київ", "تهران", "anna"])
def test_a_slip_in_an_alphabet_is_one_edit(word):
    assert {OSA.distance(word, wrong) for wrong in slips(word)} == {1}


def test_every_kind_of_slip_occurs():
    assert slips("orn") >= {"on", "orrn", "onr", "otn"}
    assert "sao" in slips("são")


def test_a_letter_becomes_its_neighbour_on_the_languages_keyboard():
    assert slips("a") == set("qwsz")
    assert slips("A", "fr") == set("ZQ")
    assert slips("a", "de") == set("qwsy")


def test_indic_signs_change_by_sound_and_never_lose_their_consonant():
    assert {"किताब", "कीताब", "किब"} - slips("किताब") == {"किताब"}
    assert not any(wrong.startswith("ि") for wrong in slips("किताब"))
    assert "নদি" in slips("নদী")


def test_a_han_character_becomes_another_with_its_reading():
    assert "京" not in slips("京")
    assert {anyascii(wrong) for wrong in slips("京")} == {"Jing"}


@pytest.mark.parametrize("word", ["1984", "...", "🎉", ""])
def test_what_has_no_letter_stays(word):
    assert slips(word) == {word}
