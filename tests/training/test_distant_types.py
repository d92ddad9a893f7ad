"""From WordNet and an entry's words to its types."""

import pytest
from support import tiny_wiki

from spanlore import SpanloreError
from spanlore.knowledge.entry import Entry
from spanlore.training.distant.taxonomy import Taxonomy, TitleCues
from spanlore.training.distant.wordnet import WordNet


@pytest.fixture
def folder(tmp_path):
    return tiny_wiki.write_wordnet(tmp_path / "wordnet")


@pytest.fixture
def taxonomy(folder):
    return Taxonomy(WordNet(folder))


def test_wordnet_gives_senses_with_their_ancestors(folder):
    wordnet = WordNet(folder)
    (sense,) = wordnet.senses["barrel maker"]
    assert (sense.names, sense.gloss) == (["cooper", "barrel maker"], "a kind of craftsman")
    ancestors = [each.names[0] for each in wordnet.ancestors(sense)]
    assert ancestors == ["cooper", "craftsman", "person", "entity"]
    assert wordnet.senses["avalon"][0].is_instance
    assert wordnet.adjectives == {"Spanish", "Norwegian", "cold", "galore"}


def test_a_plural_is_found_under_its_singular(folder):
    plurals = ["coopers", "berries", "boxes", "craftsmen", "geese", "unicorns"]
    singulars = ["cooper", "berry", "box", "craftsman", "goose", ""]
    assert list(map(WordNet(folder).noun, plurals)) == singulars


@pytest.mark.parametrize("name", ["data.noun", "index.noun", "data.adj", "noun.exc"])
@pytest.mark.parametrize("content", [b"stray\n", b"\xff\xfe"])
def test_a_damaged_wordnet_is_refused(folder, name, content):
    (folder / name).write_bytes(content)
    with pytest.raises(SpanloreError, match="damaged"):
        WordNet(folder)


@pytest.mark.parametrize(
    ("kind", "held", "lacking"),
    [
        ("a Spanish striker", {"striker", "athlete", "person"}, {"spanish striker"}),
        ("retired striker", {"striker"}, {"retired striker"}),
        ("jazz singer", {"jazz singer", "singer", "musician", "person"}, {"jazz"}),
        ("rock and roll singer", {"singer", "person"}, {"material"}),
        ("poet and painter", {"writer", "artist"}, set()),
        ("town founded by a king", {"town", "location"}, {"person"}),
        ("species of goose", {"goose", "waterfowl", "bird", "animal"}, {"entity"}),
        ("cooper", {"cooper", "craftsman", "person"}, {"entity"}),
        ("genre of music", {"music genre", "genre"}, set()),
        ("branch of physics", {"field"}, set()),
    ],
)
def test_a_kind_is_widened(taxonomy, kind, held, lacking):
    types = taxonomy.of_kind(kind)
    assert held <= set(types)
    assert lacking.isdisjoint(types)
    assert len(set(types)) == len(types)


@pytest.mark.parametrize("kind", ["", " ", "of", "entity", "unicorn", "avalon", "🙂", ", /"])
def test_a_vague_or_unknown_kind_has_no_types(taxonomy, kind):
    assert taxonomy.of_kind(kind) == ()


def test_types_from_wordnet_keep_their_glosses(taxonomy):
    taxonomy.of_kind("cooper")
    assert taxonomy.glosses == {"cooper": "a kind of craftsman", "craftsman": "a kind of person"}


def test_a_titles_qualifier_overrules_the_text(taxonomy):
    assert "person" in taxonomy.of_entry(Entry("Orn", "en", text="Orn is a king."))
    types = taxonomy.of_entry(Entry("Orn (film)", "en", text="Orn is a king."))
    assert "film" in types
    assert "person" not in types


def test_a_common_noun_is_no_name_and_not_of_its_own_type(taxonomy):
    assert taxonomy.of_noun("Cooper")[0] == "occupation"
    assert taxonomy.of_noun("Goose")[:2] == ("waterfowl", "bird")
    assert taxonomy.of_noun("Hamlet", ("settlement", "location")) == ()


def test_only_the_first_synonym_is_widened(taxonomy):
    assert taxonomy.of_synonyms(["amenity", " facility", " "]) == ("amenity", "facility")
    assert "location" in taxonomy.of_synonyms(["facility", "amenity"])


def test_a_title_without_an_entry_is_typed_like_many_others():
    cues = TitleCues()
    for town in tiny_wiki.TOWNS:
        assert cues.types("University of Orn") == ()
        cues.learn(f"University of {town}", ("university", town))
    assert cues.types("University of Orn") == ("university",)
    assert cues.types("Orn") == cues.types("Battle of Orn") == ()
