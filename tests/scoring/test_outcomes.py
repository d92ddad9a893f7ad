from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

import spanlore
from spanlore import Document, Entity
from spanlore.corpus.tags import spans_from_tags
from spanlore.scoring.outcomes import Kind, confusions, outcomes

TAGS = st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B"]), min_size=6, max_size=6)
SENTENCES = TAGS.map(lambda tags: Document.from_words("abcdef", spans_from_tags(tags)))


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=4))
def test_outcomes_and_confusions_add_up_to_the_scores(pairs):
    gold, predicted = zip(*pairs, strict=True)
    scores, judged = (
        spanlore.evaluate(gold, predicted, resamples=0),
        list(outcomes(gold, predicted)),
    )
    kinds, cells = Counter(each.kind for each in judged), confusions(judged)
    assert kinds[Kind.CORRECT] == scores.micro.correct
    assert kinds[Kind.WRONG_TYPE] == scores.unlabelled.correct - scores.micro.correct
    assert len(judged) - kinds[Kind.SPURIOUS] == scores.micro.support
    for label, score in scores.types.items():
        assert sum(n for (row, _), n in cells.items() if row == label) == score.support
        assert sum(n for (_, column), n in cells.items() if column == label) == score.predicted


def test_predictions_with_other_spacing_point_into_the_gold():
    gold = Document.from_words(["(", "ana", "reis", ")", "left"], [(1, 2, "A")])
    predicted = Document("(Ana  Reis) left", [Entity(1, 10, "", "A"), Entity(12, 16, "", "B")])
    found = [(each.kind, each.predicted[0].text) for each in outcomes([gold], [predicted])]
    assert found == [(Kind.CORRECT, "ana reis"), (Kind.SPURIOUS, "left")]
