"""`train --keep`, and labels that say nothing of some spans."""

import numpy as np
import pytest
from support import open_toy, toy

import spanlore
from spanlore import Document, SpanloreError
from spanlore.features.windows import IGNORED, Window
from spanlore.heads.head import HeadSettings
from spanlore.heads.word_span import WordSpan, span_edges
from spanlore.runtime.folder import ModelFolder
from spanlore.text.document import Span
from spanlore.training.partial_labels import UNKNOWN, known_targets

QUICK = {"epochs": 2, "min_steps": 40, "replay": 100, "batch_size": 8, "typos": 0, "fragments": 0}
QUICK |= {"learning_rate": 1e-3, "head_learning_rate": 3e-3}
# The first leaves "lisbon" unlabelled, and the second brings a new label.
FIXES = [
    Document.from_words(
        ["they", "spoke", "of", "mira", "and", "lisbon", "today"], [(3, 3, "Food")]
    ),
    Document.from_words(["so", "it", "was", "kimchi"], [(3, 3, "Pickle")]),
    Document.from_words(["orn", "is", "here"]),
]


@pytest.mark.parametrize(
    ("spans", "is_partial", "ignored"),
    [
        ([Span(0, 0, "A")], False, []),
        ([Span(0, 0, "A")], True, [(1, 1), (1, 2), (2, 2)]),
        ([Span(0, 0, "A"), Span(2, 2, UNKNOWN)], False, [(2, 2)]),
    ],
)
def test_nothing_is_learnt_of_spans_that_the_labels_leave_open(spans, is_partial, ignored):
    window = Window([5, 6, 7], [0, 1, 2, 3], 0, range(3))
    targets = known_targets(WordSpan(["A"], HeadSettings()), window, spans, is_partial)
    edges = np.transpose(span_edges(3, 12))
    assert list(map(tuple, edges[targets == IGNORED].tolist())) == ignored
    assert edges[targets == 1].tolist() == [[0, 0]]


def test_corrections_are_learnt_and_the_other_answers_stay(model, tmp_path):
    settings = QUICK | {"export": "none"}
    after = spanlore.train(FIXES, start_from=model, keep=True, output=tmp_path, settings=settings)
    assert after.labels == ("Artist", "Food", "HumanSettlement", "Pickle")
    assert [toy.found(each) for each in after.tag_many(FIXES)] == [
        [("mira", "Food"), ("lisbon", "HumanSettlement")],
        [("kimchi", "Pickle")],
        [],
    ]
    corrected = {"mira", "kimchi", "orn"}
    others = [each for each in toy.sentences(80, seed=2) if corrected.isdisjoint(each.words)]
    assert spanlore.evaluate(others, after.tag_many(others), resamples=0).micro.f1 > 0.9
    old, new = (ModelFolder.open(each).manifest for each in (model, tmp_path))
    assert new.calibration == old.calibration


@pytest.mark.parametrize("with_knowledge", [False, True])
def test_types_by_name_links_and_the_early_exit_stay(
    open_model, open_world, tmp_path, with_knowledge
):
    fix = Document.from_words(["So", "it", "was", "Acme"], [(3, 3, "Artist")])
    settings = QUICK | {"min_steps": 20, "learning_rate": 2e-4, "export": "none"}
    kb = open_world.kb if with_knowledge else None
    spanlore.train(
        [fix], start_from=open_model, keep=True, kb=kb, output=tmp_path, settings=settings
    )
    assert toy.found(spanlore.load(tmp_path, kb=kb).tag(fix)) == [("Acme", "Artist")]
    for fast in (False, True):
        model = spanlore.load(tmp_path, kb=open_world.kb, fast=fast)
        found = toy.found(model.tag("They spoke of otter and teal today", types=open_toy.TYPES))
        assert found == [("otter", "animal"), ("teal", "colour")]
    (link,) = spanlore.load(tmp_path, kb=open_world.kb).link("We feed a Jaguar today", [(10, 16)])
    assert link.id == "wiki:jaguar"


def test_a_new_label_starts_from_its_name(open_model, tmp_path):
    documents = [
        Document.from_words(
            each.words,
            [(m.first, m.last, m.types[0]) for m in each.mentions if m.types[0] != "company"],
        )
        for each in open_toy.annotated(60, seed=3)
    ]
    idle = {"epochs": 1, "min_steps": 0, "learning_rate": 1e-12, "head_learning_rate": 1e-12}
    settings = idle | {"export": "none"}
    model = spanlore.train(documents, start_from=open_model, output=tmp_path, settings=settings)
    found = toy.found(model.tag("They spoke of otter and teal today"))
    assert found == [("otter", "animal"), ("teal", "colour")]


def test_a_run_without_keep_says_what_it_drops(open_model, tmp_path, cli):
    spanlore.write(FIXES, data := tmp_path / "fixes.jsonl")
    command = "train", data, "--from", open_model, "--output", tmp_path / "out", "--dry-run"
    warning = cli(*command).err
    assert "2 of the 3 types (Artist, HumanSettlement); types by name; links; --fast" in warning
    assert "add --keep" in warning
    assert "drops" not in cli(*command, "--keep").err


def test_what_cannot_be_kept_is_refused(model, tmp_path):
    with pytest.raises(SpanloreError, match="no model to keep"):
        spanlore.train(FIXES, keep=True, output=tmp_path)
    with pytest.raises(SpanloreError, match="With --keep, the max_width is that of the model"):
        spanlore.train(
            FIXES, start_from=model, keep=True, output=tmp_path, settings={"max_width": 3}
        )
    with pytest.raises(SpanloreError, match="only the heads open-span and word-span"):
        toy.load_recipe("crf", {"keep": True})
