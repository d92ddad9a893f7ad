import pytest

from spanlore import Document, Entity, SpanloreError
from spanlore.runtime.manifest import Curve
from spanlore.runtime.models import _calibrated
from spanlore.runtime.selection import Selection

LABELS = ["Artist", "Athlete", "Food"]
SPANS = [(0, 0, "Artist", 0.9), (1, 1, "Athlete", 0.5), (2, 2, "Food", 0.3)]


@pytest.mark.parametrize(
    ("coarse", "threshold", "only", "expected"),
    [
        (False, 0, None, LABELS),
        (False, 0.5, None, ["Artist", "Athlete"]),
        (False, 0, "Food", ["Food"]),
        (False, 0, ["PER"], ["Artist", "Athlete"]),
        (True, 0.4, ["Athlete", "Food"], ["PER"]),
        (False, 0, [], []),
    ],
)
def test_entities_are_chosen_by_score_type_and_group(coarse, threshold, only, expected):
    chosen = Selection(LABELS, coarse, threshold, only)(Document.from_words(list("abc"), SPANS))
    assert [entity.label for entity in chosen.entities] == expected


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan")])
def test_a_threshold_is_a_probability(threshold):
    with pytest.raises(SpanloreError, match="from 0 to 1"):
        Selection(LABELS, False, threshold, None)


def test_a_group_has_the_probability_of_all_its_types():
    others = (("Athlete", 0.2), ("Food", 0.1), ("Cleric", 0.1), ("Scientist", 0.1))
    document = Document.from_words(["ana"], [(0, 0, "Artist", 0.3, None, others)])
    (entity,) = Selection(LABELS, True, 0.6, None)(document).entities
    assert (entity.label, entity.score) == ("PER", pytest.approx(0.7))
    assert entity.alternatives == others[:3]


def test_a_name_of_unsure_type_is_surely_a_person(starter):
    (fine,), (coarse,) = (starter.tag("john smith", coarse=each).entities for each in (False, True))
    assert fine.score < 0.4
    assert (coarse.label, coarse.score > 0.7) == ("PER", True)


def test_calibration_never_ties_a_runner_up_with_the_winner():
    entity = Entity(0, 1, "a", "Artist", 0.4, alternatives=(("Athlete", 0.35), ("Food", 0.2)))
    calibrated = _calibrated(entity, Curve(shift=-1))
    (_, second), (_, third) = calibrated.alternatives
    assert calibrated.score > second
    assert second / third == pytest.approx(0.35 / 0.2)
