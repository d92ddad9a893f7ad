import pytest

from spanlore.linking.coherence import reranked
from spanlore.text.document import Link


def ranked(*entries):
    first, *others = (Link(f"wiki:{t}", t, "en", kind, score=score) for t, kind, score in entries)
    return first._replace(others=tuple(others))


ORN = ranked(("Orn, Vestland", "town", 0.5), ("Orn, Tarvia", "town", 0.3))
VEGA = ranked(("Vega (ship)", "steam ship", 0.5), ("Vega (star)", "bright star", 0.4))


def test_a_word_of_the_title_counts_from_anywhere_in_the_text():
    text = "Orn is cold. " + "It snows a lot. " * 20 + "So does all Tarvia."
    link = reranked(text, {(0, 3): ORN})[0, 3]
    assert [each.title for each in (link, *link.others)] == ["Orn, Tarvia", "Orn, Vestland"]
    assert link.score + link.others[0].score == pytest.approx(0.8)
    assert link.others[0].others == ()


def test_a_text_that_says_nothing_changes_nothing():
    link = reranked("orn is cold", {(0, 3): ORN})[0, 3]
    assert (link, link.score) == (ORN, pytest.approx(0.5, abs=1e-3))


def test_the_entries_of_other_names_count_and_a_names_own_do_not():
    stars = {(5, 9): ranked(("Mira", "bright star", 1)), (10, 14): ranked(("Nash", "star", 1))}
    assert reranked("Vega Mira Nash", {(0, 4): VEGA} | stars)[0, 4].title == "Vega (star)"
    assert reranked("Vega", {(0, 4): VEGA})[0, 4].score == pytest.approx(0.5, abs=1e-3)


def test_a_link_without_a_score_stays_as_it_is():
    link = Link("a", "Orn", "en")
    assert reranked("Orn", {(0, 3): link})[0, 3] is link
