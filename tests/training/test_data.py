import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import toy
from support.encoders import unigram
from support.toy import load_recipe

from spanlore import Document, Entity, SpanloreError
from spanlore.corpus.tags import spans_from_tags
from spanlore.features.inputs import Sentence
from spanlore.features.windows import Subwords, WindowCutter
from spanlore.text.document import Span
from spanlore.training.augmentation import (
    entity_free_stretch,
    fragment,
    punctuate,
    rejoin,
    resplit,
)
from spanlore.training.batches import epoch_batches, training_sentences
from spanlore.training.data import prepare
from spanlore.training.distant.records import Annotated, Mention
from spanlore.training.mention_batches import mention_batches

RECIPE = load_recipe("fast")
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["we", "l'orn", ".", "", "ana"]), st.sampled_from(["O", "O", "B-A", "I-A"])
    ),
    min_size=1,
)


def names(sentence):
    return ["".join(sentence.words[span.first : span.last + 1]) for span in sentence.spans]


def test_a_held_out_dev_set_shares_no_text_and_takes_no_type_away():
    rare = Document.from_words(["x"], [(0, 0, "Rare")])
    data = prepare([*toy.sentences(200), rare], None, load_recipe("fast", {"dev_share": 0.9}))
    assert len(data.train) + len(data.dev) == 201
    assert {each.text for each in data.train}.isdisjoint(each.text for each in data.dev)
    assert data.labels == ["Artist", "Food", "HumanSettlement", "Rare"]


def test_casing_follows_the_data():
    cased = Document.from_words(["Ana"], [(0, 0, "Artist")])
    assert prepare(toy.sentences(50), None, RECIPE).lowercase
    assert not prepare([*toy.sentences(50), *[cased] * 5], [cased], RECIPE).lowercase


def test_data_that_cannot_teach_is_refused():
    with pytest.raises(SpanloreError, match="has no entities"):
        prepare([Document("nothing")], None, RECIPE)
    with pytest.raises(SpanloreError, match="too few sentences"):
        prepare(toy.sentences(1), None, RECIPE)
    with pytest.raises(SpanloreError, match="does not lie within"):
        prepare([Document("ana", [Entity(0, 9, "ana", "A")])], None, RECIPE)


def test_a_long_text_is_learnt_by_sentences_that_never_end_inside_an_entity():
    text = "it rained here. " * 20 + "we saw stop! now again. fine."
    start = text.index("stop")
    sentences = list(training_sentences([Document(text, [Entity(start, start + 9, "", "A")])]))
    assert len(sentences) == 22
    assert names(sentences[20]) == ["stop!now"]


def test_batches_hold_every_sentence_once_beside_others_of_like_length():
    cutter = WindowCutter(Subwords(unigram().to_str(), unknown=3, lowercase=True), 64, True)
    sentences = [Sentence(["we"] * length, []) for length in range(1, 41)]
    batches = epoch_batches(
        sentences, lambda each: cutter.cut(each.words), load_recipe("crf", {"batch_size": 4}), 1
    )
    lengths = [[example.window.word_count for example in batch] for batch in batches]
    assert sorted(lengths) == [list(range(at, at + 4)) for at in range(1, 41, 4)] != lengths


@given(ROWS, st.integers())
def test_augmentation_keeps_every_name(rows, seed):
    sentence = Sentence([word for word, _ in rows], spans_from_tags(tag for _, tag in rows))
    assert names(resplit(sentence)) == names(sentence)
    punctuated = names(punctuate(sentence, random.Random(seed)))
    assert [name.replace("-", "") for name in punctuated] == names(sentence)


def test_only_chinese_characters_are_joined_and_never_across_the_edge_of_a_name():
    words = [*"我们在北京上海见了", "ana", "reis", "。"]
    sentence = Sentence(words, [Span(3, 4, "A"), Span(5, 6, "A"), Span(9, 10, "B")], "zh")
    joined = [rejoin(sentence, random.Random(seed)) for seed in range(200)]
    for each in joined:
        assert names(each) == ["北京", "上海", "anareis"]
        assert "".join(each.words) == "".join(words)
        assert each.words[-3:] == words[-3:]
    assert ["我们", "在", "北京", "上海", "见", "了", *words[-3:]] in [
        each.words for each in joined
    ]


def test_mentions_keep_their_words_when_chinese_is_joined():
    cutter = WindowCutter(Subwords(unigram().to_str(), unknown=3, lowercase=True), 64, True)
    sentence = Annotated("prose", [*"我们在北京喝绿茶了,好"], [Mention(3, 4)], [8], [[6, 7]], "zh")
    settings = {"rejoin": 1, "typos": 0, "mention_sentences": 100}
    batches = mention_batches(
        [sentence], lambda each: cutter.cut(each.words), load_recipe("open", settings), 1
    )
    changed = [example.annotated for batch in batches for example in batch]
    for each in changed:
        spans = [each.mentions[0][:2], each.nouns[0], each.unknown * 2]
        assert ["".join(each.words[a : b + 1]) for a, b in spans] == ["北京", "绿茶", "了"]
    assert any({"北京", "绿茶"} <= set(each.words) for each in changed)


def test_a_stretch_holds_no_part_of_an_entity():
    sentence = Sentence(["we", "all", "like", "ana", "reis", "a", "lot"], [Span(3, 4, "A")])
    assert entity_free_stretch(sentence, random.Random(0)) == Sentence(["we", "all", "like"], [])


def test_fragments_are_short_and_cut_no_name():
    words = ["we", "all", "do", "like", "ana", "reis", "and", "lake", "orn", "a", "lot", "now"]
    sentence = Sentence(words, [Span(4, 5, "A"), Span(7, 8, "B")])
    parts = [fragment(sentence, random.Random(seed)) for seed in range(300)]
    for part in parts:
        whole = [name for name in ("anareis", "lakeorn") if name in "".join(part.words)]
        assert names(part) == whole
        assert len({"ana", "reis", "lake", "orn"} & set(part.words)) == 2 * len(whole)
        assert len(part.words) < len(words)
    assert Sentence(["ana", "reis"], [Span(0, 1, "A")]) in parts
    assert any(not part.spans for part in parts)
