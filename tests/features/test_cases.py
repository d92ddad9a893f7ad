import pytest
from support import encoders

from spanlore.features.cases import Case, piece_cases, word_cases
from spanlore.features.windows import Subwords, WindowCutter

U, L, C, A = Case.UNKNOWN, Case.LOWER, Case.CAPITAL, Case.UPPER


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("I saw NASA , iPhones and Émile 2 北京", [C, L, A, L, C, L, C, L, L]),
        ("all in lower case", [U] * 4),
        ("ALL IN CAPITALS !", [U] * 4),
        ("Navy Velvet Sofa 2", [U] * 4),
        ("Paris", [U]),
    ],
)
def test_case_counts_only_in_a_text_that_mixes_cases(text, cases):
    assert word_cases(text.split()) == cases


def test_each_piece_has_the_case_of_its_word_and_control_tokens_have_none():
    subwords = Subwords(encoders.wordpiece().to_str(), unknown=1, lowercase=True)
    cut = WindowCutter(subwords, 16, special_tokens=True).cut
    assert piece_cases(cut(["we", "like", "Lisbon"])[0]).tolist() == [U, L, L, C, C, U]
    assert piece_cases(cut(["we", "like", "lisbon"])[0]).tolist() == [U] * 6
