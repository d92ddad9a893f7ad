"""Names with a case ending, an elided article or another script variant find their entry."""

from dataclasses import replace
from pathlib import Path

import pytest
from support.knowledge import base_of

import spanlore
from spanlore import Document
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.linking.linker import Linker, Sources

INFLECTED = [
    ("uk", "Києві", "Київ"),
    ("uk", "львова", "Львів"),
    ("uk", "Тараса Шевченка", "Тарас Шевченко"),
    ("uk", "Лесею Українкою", "Леся Українка"),
    ("uk", "Чорному морі", "Чорне море"),
    ("uk", "Сполучених Штатів Америки", "Сполучені Штати Америки"),
    ("uk", "Львівській області", "Львівська область"),
    ("uk", "Тернополі", "Тернопіль"),
    ("uk", "Ризі", "Рига"),
    ("uk", "Кам’янця", "Кам'янець"),
    ("uk-UA", "Нью - Йорку", "Нью-Йорк"),
    ("de", "Deutschlands", "Deutschland"),
    ("de", "Ulms", "Ulm"),
    ("de", "Vereinigten Staaten", "Vereinigte Staaten"),
    ("de", "Roten Kreuzes", "Rotes Kreuz"),
    ("sv", "Lunds", "Lund"),
    ("sv", "SVT:s", "SVT"),
    ("fr", "l'Italie", "Italie"),
    ("fr", "d ’ Orly", "Orly"),
    ("it", "dell'Aquila", "L'Aquila"),
    ("it", "nell ’ Umbria", "Umbria"),
    ("fa", "فاطمة", "فاطمه"),
    ("fa", "مکه", "مكة"),
    ("fa", "خانۀ هنر", "خانه هنر"),
    ("fa", "خانه\u200cی هنر", "خانه هنر"),
    ("fa", "اروپای", "اروپا"),
    ("bn", "ঢাকার", "ঢাকা"),
    ("bn", "ভারতের", "ভারত"),
    ("hi", "पटने", "पटना"),
]
EXACT = [
    ("d’Artagnan", "D'Artagnan"),
    ("l ' aquila", "L'Aquila"),
    ("كرمانشاه", "کرمانشاه"),
    ("خانهٔ هنر", "خانه هنر"),
    ("علي\u200cآباد", "علی آباد"),
    ("شبکه ٣", "شبکه ۳"),
    ("شبکه 3", "شبکه ۳"),
    ("ｉＰｈｏｎｅ １５ 手 机", "iPhone 15手机"),
]
TITLES = sorted({each[-1] for each in (*INFLECTED, *EXACT)} | {"Hans", "Han", "Ba", "An Dorf"})


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    entries = ({"title": title, "text": "a thing"} for title in TITLES)
    return base_of(tmp_path_factory.mktemp("inflections") / "kb", *entries)


def found(base, name, lang, edits=1):
    candidates = Sources([(base, base.names)], 0).candidates(name, lang, edits)
    return [(each.link.title, each.match.edits) for each in candidates]


@pytest.mark.parametrize(("lang", "name", "title"), INFLECTED)
def test_an_inflected_name_is_one_edit_from_its_entry(base, lang, name, title):
    assert [base.entry(each).title for each in base.names.inflected(name, lang)] == [title]
    assert found(base, name, lang) == [(title, 1)]
    assert found(base, name, lang, edits=0) == []


@pytest.mark.parametrize(("name", "title"), EXACT)
def test_apostrophes_letter_forms_and_digits_need_no_language(base, name, title):
    assert found(base, name, None) == [(title, 0)]


@pytest.mark.parametrize("lang", [None, "en", "es"])
def test_other_languages_have_no_endings(base, lang):
    assert found(base, "Ulms", lang) == found(base, "Києві", lang) == []


def test_a_name_that_an_entry_has_is_not_taken_as_inflected(base):
    assert found(base, "Hans", "de") == [("Hans", 0)]


@pytest.mark.parametrize(
    ("lang", "name"),
    [("de", "Bas"), ("de", "Andorfs"), ("fr", "d Orly"), ("fr", "l'"), ("uk", "..."), ("fa", "ی")],
)
def test_short_stems_other_breaks_and_mere_particles_find_nothing(base, lang, name):
    assert not base.names.inflected(name, lang)


@pytest.mark.parametrize(
    ("lang", "name", "title"), [("uk", "Парижі", "Paris"), ("de", "Deutschlands", "Germany")]
)
def test_the_included_pack_needs_no_new_keys(lang, name, title):
    sources = Linker([KnowledgeBase.open(Path("builtin"))], 0).encyclopaedias
    assert sources.candidates(name, lang, 1)[0].link.title == title


def test_only_the_language_of_the_text_itself_brings_its_endings(base):
    ner = spanlore.load("starter", kb=base.path)
    (stage,) = ner._model.for_lang("de").stages
    (tagger,) = stage.taggers
    german = replace(tagger.inputs, context=tagger.inputs.context.model_copy(update={"lang": "de"}))
    ner._model.for_lang("de").stages = [replace(stage, taggers=[replace(tagger, inputs=german)])]
    (link,) = ner.link(Document("Ulms Mitte", meta={"lang": "de"}), [(0, 4)])
    assert link.title == "Ulm"
    assert ner.link("Ulms Mitte", [(0, 4)]) == [None]
