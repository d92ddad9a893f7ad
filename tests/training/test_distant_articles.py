"""An article's links as mentions, and the choice among its sentences."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import knowledge, tiny_wiki
from support.tiny_wiki import typed

from spanlore.knowledge.sources.dump import Page
from spanlore.knowledge.wiki.wikitext import Site
from spanlore.training.distant.articles import ArticleReader
from spanlore.training.distant.nouns import CommonNouns
from spanlore.training.distant.records import Annotated, GoldLink, Mention
from spanlore.training.distant.selection import Excluded, choose
from spanlore.training.distant.taxonomy import Taxonomy, TitleCues
from spanlore.training.distant.wordnet import WordNet

LINK = GoldLink(["wiki:1"], 0)
MARKUP = [
    *("[[Bredal]]", "[[Ana Reis|Reis]]", "[[free jazz]]s", "[[Bredal|", "[[", "]]", "'''", "{{x}}"),
    *(
        "Reis",
        " ",
        " was in the town",
        ". ",
        "\n\n",
        " (AR)",
        "May 1998",
        "\ue000",
        "北京",
        "<ref>",
    ),
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    return knowledge.build(folder / "kb", tiny_wiki.write_dump(folder / "enwiki.xml"))


@pytest.fixture(scope="module")
def read(kb, tmp_path_factory):
    wordnet = WordNet(tiny_wiki.write_wordnet(tmp_path_factory.mktemp("words") / "wordnet"))
    reader = ArticleReader(kb, Taxonomy(wordnet), TitleCues())
    return lambda text, title="Other": list(
        reader.sentences(Site("en"), Page(title, "0", None, text))
    )


def unknown(sentence):
    return [sentence.words[at] for at in sentence.unknown]


def test_a_link_has_the_types_and_the_id_of_its_entry(read, kb):
    (sentence,) = read("They all went to [[Bredal]] by bus.")
    (mention,) = sentence.mentions
    assert sentence.words == ["They", "all", "went", "to", "Bredal", "by", "bus", "."]
    assert (mention.first, mention.last, sentence.unknown) == (4, 4, [])
    assert {"town", "location"} <= set(mention.types)
    assert mention.link.ids == [knowledge.named(kb, "Bredal")[0].id]


def test_a_link_is_carried_to_earlier_and_later_places_as_a_type_only(read):
    sentences = read(
        "They saw Alvik Rovers lose. Then [[Alvik Rovers]] won again.\n\nAlvik Rovers got a cup."
    )
    assert ["team" in typed(each)["Alvik Rovers"] for each in sentences] == [True] * 3
    assert [bool(each.mentions[0].link) for each in sentences] == [False, True, False]


def test_a_surname_and_an_acronym_stand_for_their_names(read):
    _, second = read("Then [[Ana Reis]] joined [[Alvik Rovers]] (AR). There Reis led AR well.")
    assert "person" in typed(second)["Reis"]
    assert "team" in typed(second)["AR"]


def test_the_subject_in_bold_is_a_mention(read):
    first, second, *_ = read(tiny_wiki.ARTICLES["Ana Reis"], "Ana Reis")
    assert "athlete" in typed(first)["Ana Reis"]
    assert typed(first)["Spanish"] == ("nationality",)
    assert typed(second)["Reis"] == typed(first)["Ana Reis"]


def test_nothing_is_carried_into_a_longer_name_or_another_article(read):
    _, longer = read("They met [[Ana Reis]] there. They flew with Reis Airways then.")
    (other,) = read("They spoke with Reis then.")
    assert (longer.mentions, unknown(longer)) == ([], ["Reis", "Airways"])
    assert (other.mentions, unknown(other)) == ([], ["Reis"])


def test_a_first_word_is_unknown_unless_it_is_an_ordinary_one(read):
    sentences = read("Winter came early there. Slowly it got dark. Varga came early too.")
    assert list(map(unknown, sentences)) == [[], [], ["Varga"]]


def test_a_label_that_is_no_name_of_its_target_is_unknown(read):
    (sentence,) = read("They went to [[Bredal|that place]] again.")
    assert (sentence.mentions, unknown(sentence)) == ([], ["that", "place"])


def test_a_link_without_an_entry_is_a_mention_with_no_ids(read):
    (sentence,) = read("They saw [[Quill Varga]] in [[Orn (film)|Orn]] then.")
    assert typed(sentence)["Quill Varga"] == ()
    assert "film" in typed(sentence)["Orn"]
    assert [each.link.ids for each in sentence.mentions] == [[], []]


def test_dates_and_years_are_mentions_and_other_numbers_are_not(read):
    (sentence,) = read("It opened on 3 March 1998, shut in 2004 and had 1500 seats.")
    assert typed(sentence) == {"3 March 1998": ("date",), "2004": ("year", "date")}


@pytest.mark.parametrize(
    "text", ["", "Too short.", "No full stop in [[Bredal]] here", "So a = b in [[Bredal]] too."]
)
def test_only_whole_sentences_of_prose_are_kept(read, text):
    assert read(text) == []


@given(st.lists(st.sampled_from(MARKUP), max_size=14))
def test_mentions_of_any_markup_lie_apart_within_their_sentence(read, parts):
    sentences = read(f"They all saw it there.\n\nThey went to {''.join(parts)} in the end.")
    for sentence in sentences:
        places = [at for m in sentence.mentions for at in range(m.first, m.last + 1)]
        places += sentence.unknown
        assert len(set(places)) == len(places)
        assert set(places) <= set(range(len(sentence.words)))


def test_eight_shared_words_or_a_whole_short_text_are_excluded():
    excluded = Excluded(["One two three, four five six seven eight nine.", "Hello there!"])
    assert excluded.has("so TWO three four five six seven eight nine more".split())  # noqa: SIM905
    assert not excluded.has("so three four five six seven eight nine more".split())  # noqa: SIM905
    assert excluded.has(["hello", "there"])
    assert not excluded.has(["hello", "there", "friend"])
    assert not Excluded([]).has(["hello"])


def sentence_of(name, kind):
    return Annotated("", ["we", "saw", name], [Mention(2, 2, (kind,), link=LINK)])


def test_the_sample_has_its_size_and_a_few_sentences_without_names():
    named = [sentence_of(f"N{number}", "town") for number in range(300)]
    nameless = [Annotated("", [f"w{number}"], []) for number in range(300)]
    unsure = [Annotated("", ["Varga"], [], [0])] * 300
    chosen = choose([*unsure, *nameless, *named], 100, random.Random(0))
    assert len({each.words[-1] for each in chosen}) == len(chosen) == 100
    assert 0 < sum(not each.mentions for each in chosen) < 20
    assert not any(each.unknown for each in chosen)


def test_the_sample_favours_rare_names_and_types():
    rare = [sentence_of(f"N{number}", f"kind {number}") for number in range(40)]
    chosen = choose([sentence_of("Alvik", "town")] * 160 + rare, 100, random.Random(0))
    assert sum(each in chosen for each in rare) > 35


def test_a_noun_that_is_often_linked_is_typed_everywhere_and_another_is_in_doubt():
    linked = [sentence_of("jazz", "genre")] * 2 + [sentence_of("tea", "drink")]
    plain = Annotated("", ["Jazz", "and", "tea"], [])
    marked = CommonNouns([*linked, plain]).marked(plain)
    assert (typed(marked), marked.nouns) == ({"Jazz": ("genre",)}, [(2, 2)])
