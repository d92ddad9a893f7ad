import pytest

import spanlore
from spanlore import Document


def system(wrong):
    return [Document.from_words(["a"], [(0, 0, "AB"[n in wrong])]) for n in range(200)]


def difference(own, other):
    return spanlore.evaluate(system(()), system(own), against=system(other)).differences["micro"]


def test_pairing_finds_a_steady_gain_that_overlapping_intervals_hide():
    own, other = (spanlore.evaluate(system(()), system(range(n))) for n in (90, 100))
    assert own.intervals["micro"][0] < other.intervals["micro"][1]
    gain = difference(range(90), range(100))
    assert (gain.other, gain.difference) == pytest.approx((0.5, 0.05))
    assert gain.is_significant
    assert gain.interval[0] > 0
    assert difference(range(100), range(90)).p_value == gain.p_value


def test_the_same_gain_on_other_sentences_may_be_chance():
    assert not difference(range(90), range(100, 200)).is_significant


def test_two_sentences_prove_nothing():
    gold, wrong = system(())[:2], system(range(2))[:2]
    assert not spanlore.evaluate(gold, gold, against=wrong).differences["micro"].is_significant


def test_a_system_does_not_differ_from_itself():
    same = difference(range(50), range(50))
    assert (same.p_value, same.interval) == (1, (0, 0))


def test_the_command_compares_two_files(cli, tmp_path):
    gold, other = tmp_path / "gold.jsonl", tmp_path / "other.conll"
    spanlore.write(system(()), gold)
    spanlore.write(system(range(30)), other)
    command = ("evaluate", gold, "--predictions", gold, "--against", other)
    assert cli(*command).out.rstrip().endswith("this one is better.")
    assert cli(*command, "--json").json["differences"]["macro"]["is_significant"] is True
    assert "needs the bootstrap" in cli(*command, "--resamples", 0).error
