"""Spans and links have fields beyond those that they unpack into, which must survive copying."""

import pickle

from spanlore.text.document import Document, Link, Span

RIVER = Link("2", "Amazon River", "en", score=0.123456)
SHOP = Link("1", "Amazon", "en", "company", score=0.8, others=(RIVER,))


def test_a_span_unpacks_into_six_fields_and_keeps_its_source():
    span = Span(0, 1, "brand", source="rule")
    assert tuple(span) == (0, 1, "brand", None, None, ())
    for copy in (span.shifted(2), span._replace(label="shop"), pickle.loads(pickle.dumps(span))):
        assert copy.source == "rule"
    assert Document.from_words(["west", "elm"], [span]).entities[0].to_dict()["source"] == "rule"


def test_an_entity_has_no_source_or_value_in_json_by_default():
    (entity,) = Document.from_words(["ikea"], [(0, 0, "brand")]).entities
    assert entity.to_dict() == {"start": 0, "end": 4, "text": "ikea", "label": "brand"}


def test_a_link_unpacks_into_three_fields_and_keeps_its_score_and_others():
    assert tuple(SHOP) == ("1", "Amazon", "en")
    for copy in (SHOP._replace(kind="shop"), pickle.loads(pickle.dumps(SHOP))):
        assert (copy.score, copy.others) == (0.8, (RIVER,))
    assert SHOP.to_dict()["others"] == [
        {"id": "2", "title": "Amazon River", "lang": "en", "score": 0.1235}
    ]
