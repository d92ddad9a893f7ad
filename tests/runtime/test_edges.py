"""Where an entity may start and end in raw text."""

import pytest
from support.toy import found

from spanlore import Document
from spanlore.features.edges import trimmed
from spanlore.features.inputs import sentences_of
from spanlore.text.document import Link, Span, offsets_of


def sentences(text):
    words = offsets_of(document := Document(text))
    runs = sentences_of(document, words)
    return [" ".join(text[slice(*words[at])] for at in run) for run in runs]


def trim(marked, entry=None, lang=None):
    """What is left of the span that stands in brackets."""
    start, text = marked.index("["), marked.replace("[", "")
    end, text = text.index("]"), text.replace("]", "")
    words = offsets_of(Document(text))
    own = [at for at, word in enumerate(words) if start <= word[0] < end]
    spans = trimmed(text, words, [Span(own[0], own[-1], "Name", 1.0, entry)], lang)
    return [text[words[span.first][0] : words[span.last][1]] for span in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("milk\nbread", ["milk", "bread"]),
        ("rye bread\r\nolive oil\r\n\r\nmilk\r\n", ["rye bread", "olive oil", "milk"]),
        ("what we must buy today\n- rye bread", ["what we must buy today", "- rye bread"]),
        ("we had lunch with ana\nreis in town", ["we had lunch with ana reis in town"]),
        ("we met ana\nreis in town", ["we met ana reis in town"]),
        ("milk\vbread", ["milk", "bread"]),
        (
            "bank of orn\nbank of new vega\nbank of mira",
            ["bank of orn", "bank of new vega", "bank of mira"],
        ),
        ("I met Ana\r\nReis there.", ["I met Ana Reis there ."]),
        ("we had lunch with ana\n\nreis", ["we had lunch with ana", "reis"]),
        (
            "Town news\nIt rained all day in the hills.",
            ["Town news", "It rained all day in the hills ."],
        ),
    ],
)
def test_a_lists_lines_are_read_apart_and_wrapped_prose_together(text, expected):
    assert sentences(text) == expected


def test_wrapping_does_not_end_the_sentences_of_a_long_text():
    assert sentences("They all had lunch with Ana\nReis in the old town. " * 6) == (
        ["They all had lunch with Ana Reis in the old town ."] * 6
    )


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("who directed [jaws?]", ["jaws"]),
        ("who directed [jaws?!]", ["jaws"]),
        ("was it [jaws?] tell me", ["jaws"]),
        ("we saw [lisbon.]", ["lisbon"]),
        ("他在[北京。]", ["北京"]),
        ("[wham!] played", ["wham!"]),
        ("it was [acme inc.]", ["acme inc."]),
        ("[Ana Reis - anareis]@example.com", ["Ana Reis"]),
        ("[Ana Reis <ana@example.com>]", ["Ana Reis"]),
        ("ana@[example.com, Lisbon]", ["Lisbon"]),
        ("https://example.com/[paris]/hotels", []),
        ("see example.com/[paris]", []),
        ("www.[lisbon].example.", []),
        ("write to [ana@example.com].", ["ana@example.com"]),
        ("shares of [amazon.com] rose", ["amazon.com"]),
        ("见https://example.com在[北京]", ["北京"]),
        ("mail [anna.müller]@example.de", []),
        ("[mail o]'brien@example.com", ["mail"]),
        ("https://example.org/Café_[de_Flore]", []),
        ("[李明]ana@example.com谢谢", ["李明"]),
        ("to [St.Louis]/Denver", ["St.Louis"]),
        ("[bank of orn\nbank of vega]", ["bank of orn", "bank of vega"]),
        ("we met [ana\nreis]", ["ana\nreis"]),
        ("[ac/dc] live", ["ac/dc"]),
    ],
)
def test_no_entity_takes_the_last_mark_or_cuts_an_address(marked, expected):
    assert trim(marked) == expected


def test_a_mark_stays_if_the_entry_has_it():
    assert trim("i watch [jeopardy!]", Link("j", "Jeopardy!", "en")) == ["jeopardy!"]


@pytest.mark.parametrize(
    ("lang", "marked", "title", "expected"),
    [
        ("fr", "vive [l'italie]", "Italy", "italie"),
        ("fr", "vive [l’Italie]", None, "Italie"),
        ("fr", "[L'Italie] gagne", "Italy", "Italie"),
        ("it", "il centro [dell'aquila]", "L'Aquila", "aquila"),
        ("it", "vado a [l'aquila]", "L'Aquila", "l'aquila"),
        ("fr", "lire [l'étranger]", "The Stranger", "l'étranger"),
        ("fr", "chez [L'Ormaie]", None, "L'Ormaie"),
        ("fr", "chez [d'ormaie]", None, "d'ormaie"),
        ("fr", "chez [o'neill]", "Neill", "o'neill"),
        ("en", "meet [d'Arcy]", None, "d'Arcy"),
    ],
)
def test_an_elision_goes_where_it_is_plainly_no_part_of_the_name(lang, marked, title, expected):
    assert trim(marked, title and Link("id", title, "en"), lang) == [expected]


def test_the_starter_keeps_to_these_edges(starter):
    def names(text):
        return [name for name, _ in found(starter.tag(text))]

    assert set(names("milk\nbread")) <= {"milk", "bread"}
    assert names("Lionel Messi - lionelmessi@example.com") == ["Lionel Messi"]
    assert names("https://example.com/paris/hotels") == []
    assert names("who directed jaws?") == ["jaws"]
    assert names("the senator had lunch with barack\nobama on monday") == ["barack\nobama"]


def test_an_invisible_word_does_not_split_a_name(starter):
    (entity,) = starter.tag_words(["barack", "\u200b", "obama"]).entities
    assert entity.text == "barack \u200b obama"
