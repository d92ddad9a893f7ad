"""A repeated text is tagged once, and never gets an answer that no longer holds."""

import pytest
from support.knowledge import base_of

import spanlore
from spanlore import Document
from spanlore.runtime import models, repeats

TEXT = "flights to lisbon"


@pytest.fixture
def read(monkeypatch):
    """The texts that have reached the model."""
    texts, real = [], models.tag_documents

    def spy(documents, *others):
        texts.extend(each.text for each in documents)
        return real(documents, *others)

    monkeypatch.setattr(models, "tag_documents", spy)
    return texts


def test_a_repeat_has_the_same_entities_and_its_own_keys(read):
    ner = spanlore.load(kb=None)
    first, second = ner.tag_many([{"text": TEXT, "user": 1}, {"text": TEXT, "user": 2}])
    assert first.entities
    assert first.entities == second.entities == ner.tag(TEXT).entities
    assert (first.meta["user"], second.meta["user"], read) == (1, 2, [TEXT])


def test_words_and_a_language_make_another_text(read):
    texts = [TEXT, Document.from_words(TEXT.split()), {"text": TEXT, "lang": "en-GB"}]
    list(spanlore.load(kb=None).tag_many(texts))
    assert read == [TEXT] * 3


def test_a_new_entry_counts_for_a_text_that_was_seen(cli, file, tmp_path):
    base = base_of(tmp_path / "kb", {"id": "a", "title": "Zorvik", "kind": "shoe"}).path
    ner = spanlore.load(kb=base)
    assert ner.tag(TEXT).entities[0].entry is None
    cli("kb", "add", "--kb", base, file("more.csv", "id,title,kind\nb,Lisbon,city\n"))
    assert ner.tag(TEXT).entities[0].entry.id == "b"


def test_long_and_old_texts_are_forgotten(read, monkeypatch):
    monkeypatch.setattr(repeats, "_TEXTS", 2)
    ner, long = spanlore.load(kb=None), TEXT * 10
    for text in ("a", "b", "a", "c", "a", "b", long, long):
        ner.tag(text)
    assert read == ["a", "b", "c", "b", long, long]
