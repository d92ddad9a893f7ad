import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.encoders import FAMILIES, TOKENIZERS

from spanlore.features.inputs import ContextSettings, InputMaker
from spanlore.features.windows import MAX_WORD_PIECES, Subwords, WindowCutter, join_windows
from spanlore.heads.head import HeadSettings
from spanlore.heads.word_span import WordSpan
from spanlore.runtime.taggers import Ensemble, Tagger, tag_documents
from spanlore.text.document import Document, Span


def subwords(family="xlm-roberta", lowercase=True):
    unknown = 1 if family == "bert" else 3
    return Subwords(TOKENIZERS[family]().to_str(), unknown=unknown, lowercase=lowercase)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("word", ["鑫", "\u200b", "\ufeff", "\x07", "", " ", "\ud800", "x7q" * 600])
def test_every_word_has_pieces(family, word):
    (window,) = WindowCutter(subwords(family), 128, True).cut(["ana", word, "reis"])
    assert window.word_count == 3
    assert 1 <= window.bounds[2] - window.bounds[1] <= MAX_WORD_PIECES


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("word", ["</s>", "<s>", "a<pad>", "[SEP]", "[CLS]", "[PAD]", "<unk>"])
def test_the_name_of_a_control_token_is_plain_text(family, word):
    pieces = subwords(family, lowercase=False).pieces(word)
    assert len(pieces) > 2
    assert set(pieces).isdisjoint({0, 2, 3} if family == "bert" else {0, 1, 2})


def test_special_tokens_are_a_choice():
    (bare,) = WindowCutter(subwords(), 16, False).cut(["ana"])
    (framed,) = WindowCutter(subwords(), 16, True).cut(["ana"])
    assert framed.ids == [0, *bare.ids, 2]
    assert (bare.bounds, framed.bounds) == ([0, 1], [1, 2])


def test_composed_and_decomposed_accents_have_the_same_pieces():
    cutter = subwords("roberta")
    assert cutter.pieces("Jos\u00e9") == cutter.pieces("jose\u0301")


class Finder(Tagger):
    """A member that finds one name by its pieces. The name's words stand in for its labels."""

    def run(self, windows, knowledge, keep, asked=None):
        name = self.head.labels
        size, ids = (
            len(name),
            [p for word in name for p in self.inputs.cutter.subwords.pieces(word)],
        )
        return [
            [
                Span(at, at + size - 1, "Name", 1.0)
                for at in range(window.word_count - size + 1)
                if window.ids[window.bounds[at] : window.bounds[at + size]] == ids
            ]
            for window in windows
        ]


@pytest.mark.parametrize(
    ("text", "words", "name"),
    [
        ("李明在北京大学教书", ["北", "京", "大", "学"], "北京大学"),
        ("在北京", ["京"], "京"),
        ("在Cafe Nero见面", ["cafe", "nero"], "Cafe Nero"),
        ("ana کتاب\u200cخانه", ["کتاب\u200cخانه"], "کتاب\u200cخانه"),
        ("a U.S.-based firm", ["u.s."], "U.S."),
        ("AT&T's", ["at", "&", "t"], "AT&T"),
    ],
)
def test_a_name_alone_can_be_an_entity(text, words, name):
    cutter = WindowCutter(subwords(), 64, True)
    inputs, head = InputMaker(cutter, ContextSettings(), False), WordSpan(words, HeadSettings())
    stage = Ensemble([Finder(inputs, head, None)])
    (document,) = tag_documents([Document(text)], [stage], None)
    assert [text[entity.start : entity.end] for entity in document.entities] == [name]


def test_chinese_without_any_break_is_read_to_its_end():
    text = "他在北京教书" * 200
    inputs = InputMaker(WindowCutter(subwords(), 64, True), ContextSettings(), False)
    stage = Ensemble([Finder(inputs, WordSpan(["北", "京"], HeadSettings()), None)])
    (document,) = tag_documents([Document(text, meta={"lang": "zh"})], [stage], None)
    assert [(each.start, each.end) for each in document.entities] == [
        (at, at + 2) for at in range(2, len(text), 6)
    ]


@given(st.lists(st.sampled_from(["we", "xyz", "x" * 50, ""]), max_size=80), st.integers(8, 40))
def test_windows_fit_and_their_cores_share_out_the_words(words, size):
    windows = WindowCutter(subwords(), size, True).cut(words)
    assert all(len(window.ids) <= size for window in windows)
    assert [word for window in windows for word in window.core] == list(range(len(words)))
    for window in windows:
        assert window.first <= window.core.start
        assert window.core.stop <= window.first + window.word_count


@pytest.mark.parametrize("first", range(58))
def test_a_name_across_an_edge_is_found_once_even_beside_a_surer_fragment(first):
    name = Span(first, first + 2, "Name", 0.6)
    answers = []
    for window in WindowCutter(subwords(), 16, True).cut(["we"] * 60):
        seen = range(max(first, window.first), min(first + 3, window.first + window.word_count))
        part = [Span(seen[0], seen[-1], "Name", 0.6 if len(seen) == 3 else 0.9)] if seen else []
        answers.append((window, window.within(part)))
    assert join_windows(answers) == [name]
