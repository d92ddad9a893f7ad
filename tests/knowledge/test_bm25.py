import random

import bm25s
import pytest
from support.knowledge import base_of


def test_scores_equal_those_of_bm25s(tmp_path):
    chance, words = random.Random(0), [f"w{n}" for n in range(300)]
    weights = [1 / (rank + 1) for rank in range(300)]
    texts = [chance.choices(words, weights, k=chance.randint(5, 40)) for _ in range(500)]
    entries = (
        {"title": f"T{n}", "lang": ("en", "de")[n % 2], "text": " ".join(text)}
        for n, text in enumerate(texts)
    )
    base, reference = base_of(tmp_path / "kb", *entries), bm25s.BM25(k1=1.5, b=0.75)
    reference.index(texts, show_progress=False)
    for _ in range(30):
        query = chance.choices(words, weights, k=8)
        scores = reference.retrieve([query], k=15, show_progress=False).scores[0]
        assert [hit.score for hit in base.search(" ".join(query))] == pytest.approx(scores, 1e-4)


@pytest.fixture
def titles(tmp_path):
    base = base_of(
        tmp_path / "kb",
        {"title": "Orn", "lang": "en", "text": "Orn is a lake near Malmö."},
        {"title": "Ornsee", "lang": "de", "text": "Ein See bei Malmö."},
        {"title": "Delhi", "lang": "hi", "text": "दिल्ली भारत में है"},
        {"title": "Kolkata", "lang": "bn", "text": "কলকাতা শহর"},
        {"title": "PKU", "lang": "zh", "text": "北京大學是一所大學"},
    )
    return lambda *query: [base.entry(hit).title for hit in base.search(*query)]


def test_one_language_or_all(titles):
    assert titles("MALMO") == ["Ornsee", "Orn"]
    assert titles("malmö", "en") == ["Orn"]
    assert titles("malmö", "sv") == []


def test_words_are_those_of_the_rest_of_the_product(titles):
    assert titles("दिल्ली में") == ["Delhi"]
    assert titles("दिल") == []
    assert titles("কলকাতা") == ["Kolkata"]
    assert titles("在大学") == ["PKU"]


def test_a_query_is_only_words(titles):
    assert titles('terms:lake AND NOT "near*') == ["Orn"]
    assert titles("?!") == titles("") == []
