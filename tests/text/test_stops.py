"""Sentence ends in each script. A bar marks where one sentence ends and the next starts."""

import pytest

from spanlore import Document
from spanlore.features.inputs import cut_sentences
from spanlore.text.words import split_sentences, split_words

GERMAN = [
    "Am 3. Oktober kam Dr. Orn z. B. nach Ulm. |Er blieb.",
    "Sie starb im 19. Jahrhundert. |Zu ihrem 80. Geburtstag schien die Sonne.",
    "Er spielt vom 3. bis 5. Mai für 1. FC Orn. |Das war 1990. |Er wurde 3. |Danach ging er.",
    "Es kostet ca. 5 Mio. Euro bzw. mehr. |Prof. Orn zahlt.",
]
WITHOUT_LANGUAGE = [
    "李明在北京。|他说：“你好！”|她呢？|也好。",
    "यह दिल्ली है।|वह घर है॥ |ठीक है।",
    "আমি যাব।|সে এল।",
    "کجا هستی؟ |او رفت؟|بله.",
    "Dr. Orn kam z. B. nach Ulm. |Er blieb.",
]
WITH_LANGUAGE = [
    *(("de", text) for text in GERMAN),
    ("de-AT", "Sie kam am 3. Jänner. |Er blieb."),
    ("mul", "Am 3. Oktober kam Orn bzw. Reis. |Він жив на вул. Франка. |Es regnete."),
    ("zh", "她呢？|iPhone 15卖５．５元。|2020年他看了《你好！Ana》。"),
    ("hi", "डॉ. ए. पी. राम दिल्ली में हैं। |वह घर है."),
    ("bn", "ড. রায় ঢাকায় আছেন। |আমি যাব।"),
    ("uk", "У 1990 р. Т. Г. Орн жив у м. Київ. |Він поїхав."),
    ("fr", "M. Orn voit J.-P. Reis. |Il l'a. |Il pleut."),
    ("it", "Il sig. G. Orn è qui. |Piove."),
    ("es", "El Sr. J. Reis vive en EE. UU. desde ayer. |Llueve."),
    ("pt", "O Sr. Reis mora na Av. Sul. |Chove."),
    ("sv", "Hon bor t.ex. i Lund. |Det regnar."),
]


def barred(text, lang):
    words = split_words(text)
    starts = [words[run.start][0] for run in split_sentences(text, words, lang)]
    return "|".join(text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))


@pytest.mark.parametrize("cased", [str, str.lower])
@pytest.mark.parametrize(("lang", "text"), WITH_LANGUAGE + [(None, t) for t in WITHOUT_LANGUAGE])
def test_sentences_end_in_the_right_places(lang, text, cased):
    assert barred(cased(text).replace("|", ""), lang) == cased(text)


@pytest.mark.parametrize("lang", [None, "en", "en-GB"])
def test_english_has_no_ordinals_with_a_stop(lang):
    assert barred("I am 3. October is near.", lang) == "I am 3. |October is near."


def test_a_long_text_is_cut_by_the_rules_of_its_language():
    document = Document("am 3. oktober kam orn nach ulm. " * 6, meta={"lang": "de"})
    sentences = cut_sentences(document, split_words(document.text), [])
    assert [len(each.words) for each in sentences.values()] == [9] * 6
