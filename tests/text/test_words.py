import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlore import Document, Entity
from spanlore.text.words import lower, split_sentences, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("meet Ødegaard, now", "meet|Ødegaard|,|now"),
        ("Ana Reis's book", "Ana|Reis|'s|book"),
        ("REIS’S o'shea", "REIS|’S|o|'|shea"),
        ("U.S.-based", "U.S.|-|based"),
        ("AT&T", "AT|&|T"),
        ("l'Italie coûte 1,200.50€", "l|'|Italie|coûte|1,200.50|€"),
        ("¿Dónde está Ñuble?", "¿|Dónde|está|Ñuble|?"),
        ("Straße in Malmö, São João", "Straße|in|Malmö|,|São|João"),
        ("у Києві «Обʼєкт»", "у|Києві|«|Обʼєкт|»"),
        ("李明在北京大学教书", "李|明|在|北|京|大|学|教|书"),
        ("在Café Nero见面。", "在|Café|Nero|见|面|。"),
        ("dell'Aquila d’Artagnan", "dell|'|Aquila|d|’|Artagnan"),
        (
            "买iPhone15，花了1,200元（ＡＢ１２）！",
            "买|iPhone15|，|花|了|1,200|元|（|ＡＢ１２|）|！",
        ),
        ("خانۀ علي، ۱۲ يا ٣؟", "خانۀ|علي|،|۱۲|يا|٣|؟"),
        ("दिल्ली में", "दिल्ली|में"),
        ("কলকাতা শহর।", "কলকাতা|শহর|।"),
        ("کتاب\u200cخانه ملی", "کتاب\u200cخانه|ملی"),
        ("\u2600\ufe0f \U0001f680 👩\u200d🚀Ana", "\u2600\ufe0f|\U0001f680|👩\u200d🚀|Ana"),
        (unicodedata.normalize("NFD", "José é"), unicodedata.normalize("NFD", "José|é")),
        ("\ufeffa\u200bb\x07c\u00a0d\u200f", "a|b|c|d"),
    ],
)
def test_words(text, words):
    assert Document(text).words == words.split("|")


@given(st.text())
def test_words_are_in_order_and_leave_out_no_letter(text):
    words = split_words(text)
    edges = [edge for word in words for edge in word]
    assert edges == sorted(edges)
    assert all(start < end for start, end in words)
    kept = "".join(text[start:end] for start, end in words)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


def test_lower_case_keeps_every_offset():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert len(lower(everything)) == len(everything)
    assert lower("İstanbul") == "istanbul"


@pytest.mark.parametrize(
    ("lang", "first", "second"),
    [
        ("bn", "আজ বৃষ্টি হচ্ছে।", "আমি বাড়ি যাব।"),
        ("de", "Dr. Orn kam z.B. am Montag.", "Er blieb."),
        ("en", "dr. reis met j. k. orn in st. louis.", "it rained."),
        ("es", "¿Dónde está el Sr. Reis?", "No lo sé."),
        ("fa", "کجا هستی؟", "من اینجا هستم."),
        ("fr", "Il pleut à Lyon.", "Elle reste."),
        ("hi", "यह दिल्ली है।", "वह घर है।"),
        ("it", "Piove a Roma.", "Lei resta."),
        ("pt", "Chove no Porto.", "Ela fica."),
        ("sv", "Det regnar i Lund.", "Hon stannar."),
        ("uk", "У Києві дощ.", "Вона вдома."),
        ("zh", "李明在北京。", "他教书。"),
        (None, "\U0001f680 İstanbul \ud800 is big!", "We went."),
        ("no such language", "It rained.", "We went."),
    ],
)
def test_sentences(lang, first, second):
    text = f"{first} {second}"
    words = split_words(text)
    sentences = split_sentences(text, words, lang)
    assert [text[words[s[0]][0] : words[s[-1]][1]] for s in sentences] == [first, second]


def test_a_document_shows_as_html_with_its_text_escaped():
    html = Document("<b> ana", [Entity(4, 7, "ana", "<i>")])._repr_html_()
    assert "&lt;b&gt; <mark" in html
    assert "<i>" not in html
