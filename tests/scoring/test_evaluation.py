import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from seqeval import metrics

from spanlore import Document, Entity, SpanloreError, evaluate
from spanlore.corpus.tags import spans_from_tags

TAGS = st.sampled_from(["O", "O", "B-A", "I-A", "B-B", "I-B", "E-B", "S-B", "I-C"])


def sentence(tags, **meta):
    tags = tags.split() if isinstance(tags, str) else tags
    return Document.from_words(["w"] * len(tags), spans_from_tags(tags), meta=meta)


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=6))
def test_scores_are_seqevals(sentences):
    gold, predicted = ([[pair[side] for pair in each] for each in sentences] for side in (0, 1))
    ours = evaluate(map(sentence, gold), map(sentence, predicted), resamples=0)
    assume(ours.types)
    report = metrics.classification_report(gold, predicted, output_dict=True, zero_division=0)
    scores = {"macro avg": ours.macro, "micro avg": ours.micro, **ours.types}
    assert scores.keys() == report.keys() - {"weighted avg"}
    for name, score in scores.items():
        theirs = [report[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [score.precision, score.recall, score.f1, score.support] == pytest.approx(theirs)


def test_breakdowns():
    gold = [sentence("B-Artist O", lang="en"), sentence("B-Food B-Drink", lang="sv", noisy=True)]
    scores = evaluate(gold, [sentence("B-Athlete O"), sentence("B-Food O")]).to_dict()
    assert scores["macro"]["f1"] == 1 / 4
    assert (scores["micro"]["f1"], scores["unlabelled"]["f1"]) == (2 / 5, 4 / 5)
    assert {name: each["f1"] for name, each in scores["coarse"]["types"].items()} == {
        "PER": 1,
        "PROD": 2 / 3,
    }
    assert scores["subsets"]["clean"]["macro"]["f1"] == 0
    assert scores["subsets"]["noisy"] == scores["languages"]["sv"]
    assert scores["languages"]["sv"]["macro"]["f1"] == 1 / 2


def test_breakdowns_that_do_not_apply_are_left_out():
    gold = [sentence("B-ORG B-PER")]
    assert evaluate(gold, gold).to_dict().keys() == {
        "macro",
        "micro",
        "unlabelled",
        "types",
        "sentences",
    }


def test_the_interval_is_the_binomial_one_for_independent_sentences():
    gold, predicted = [sentence("B-A")] * 400, [sentence("B-A"), sentence("B-B")] * 200
    scores = evaluate(gold, predicted)
    assert scores.intervals["micro"] == pytest.approx((0.451, 0.549), abs=0.01)
    assert scores.intervals["macro"][0] < scores.macro.f1 < scores.intervals["macro"][1]
    assert scores == evaluate(gold, predicted)


def test_no_entities_at_all_score_zero():
    scores = evaluate([sentence("O")], [sentence("O")])
    assert (scores.macro.f1, scores.intervals["macro"]) == (0, (0, 0))


def test_texts_may_differ_in_spacing_and_case():
    gold = Document.from_words(["oh", ",", "ana", "!"], [(2, 2, "A")])
    assert evaluate([gold], [Document("Oh, Ana!", [Entity(4, 7, "Ana", "A")])]).macro.f1 == 1


def test_the_first_sentence_that_differs_is_named():
    gold = [sentence("O"), sentence("O O"), sentence("O O O")]
    with pytest.raises(SpanloreError, match=r"sentence 2 .* differs"):
        evaluate(gold, [gold[0], gold[2]])
    with pytest.raises(SpanloreError, match="sentence 3 has no counterpart"):
        evaluate(gold, gold[:2])


@pytest.mark.parametrize(
    ("name", "counts", "figures"),
    [
        ("spinningbytes", [1079, 824, 388], [40.78, 26.98]),
        ("uh_ritual", [1079, 617, 355], [41.86, 31.58]),
    ],
)
def test_real_submissions_get_the_figures_of_conlleval(cli, real_data, name, counts, figures):
    gold, predicted = (
        real_data / "predictions" / f"wnut17_{n}" for n in ("gold.conll", f"{name}.txt")
    )
    scores = cli("evaluate", gold, "--predictions", predicted, "--json").json
    assert [scores["micro"][key] for key in ("support", "predicted", "correct")] == counts
    assert [round(100 * scores[key]["f1"], 2) for key in ("micro", "macro")] == figures
