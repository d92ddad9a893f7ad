"""Training and tagging with CUDA. Without a GPU, these tests are skipped."""

import itertools

import pytest
import torch
from support import open_toy, toy
from support.knowledge import base_of

import spanlore
from spanlore import Document
from spanlore.training.optimization import Stepper

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

GPU = "cuda"
GOLD = toy.sentences(40, seed=2)
QUICK = {"epochs": 2, "min_steps": 40, "replay": 100, "batch_size": 8, "typos": 0, "fragments": 0}


class Interrupted(Exception):
    pass


def assert_same(ours, theirs, tolerance=1e-3):
    for left, right in zip(ours, theirs, strict=True):
        assert toy.found(left) == toy.found(right)
        scores = [entity.score for entity in right.entities]
        assert [entity.score for entity in left.entities] == pytest.approx(scores, abs=tolerance)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("clac-sequence", {}),
        ("clac-span", {"epochs": 25}),
        ("crf", {}),
        ("raner", {"mixed_precision": "fp16"}),
        ("nlpeople", {"seeds": 1, "spans.context": "titles", "types.context": "paragraphs,links"}),
        ("accurate", {}),
        ("accurate", {"mixed_precision": "fp16"}),
        ("accurate", {"mixed_precision": "no"}),
    ],
)
def test_a_head_learns_on_a_gpu_and_its_graphs_answer_the_same(tmp_path, encoder, recipe, settings):
    base_of(kb := tmp_path / "kb", {"title": "Mira", "text": "mira is here"})
    settings = {"epochs": 20, "export": "float", "schedule": "linear"} | settings
    folder = toy.train(tmp_path / "model", encoder, recipe=recipe, kb=kb, device=GPU, **settings)
    texts = [*GOLD, "a", "we like kimchi and " * 40]
    tagged = list(spanlore.load(folder, kb=kb, device=GPU).tag_many(texts))
    assert spanlore.evaluate(GOLD, tagged[:40], resamples=0).macro.f1 > 0.9
    assert_same(spanlore.load(folder, kb=kb).tag_many(texts), tagged)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_types_by_name_and_links_are_learnt_and_kept(open_world, tmp_path, precision):
    first, second = tmp_path / "first", tmp_path / "second"
    open_toy.train(first, open_world, device=GPU, mixed_precision=precision)
    fix = Document.from_words(["So", "it", "was", "Acme"], [(3, 3, "Artist")])
    settings = QUICK | {"min_steps": 20, "learning_rate": 2e-4, "head_learning_rate": 3e-3}
    how = {"kb": open_world.kb, "device": GPU}
    settings |= {"mixed_precision": precision}
    spanlore.train([fix], start_from=first, keep=True, output=second, settings=settings, **how)
    assert toy.found(spanlore.load(second, **how).tag(fix)) == [("Acme", "Artist")]
    for folder, fast in itertools.product((first, second), (False, True)):
        model = spanlore.load(folder, fast=fast, **how)
        found = toy.found(model.tag("They spoke of otter and teal today", types=open_toy.TYPES))
        assert found == [("otter", "animal"), ("teal", "colour")]
        (link,) = model.link("We feed a Jaguar today", [(10, 16)])
        assert link.id == "wiki:jaguar"


def test_a_new_label_starts_from_its_name(open_model, tmp_path):
    text = ["They", "spoke", "of", "otter", "and", "teal", "today"]
    data = [Document.from_words(text, [(3, 3, "animal"), (5, 5, "colour")])]
    idle = {"epochs": 1, "min_steps": 0, "learning_rate": 1e-12, "head_learning_rate": 1e-12}
    model = spanlore.train(data, start_from=open_model, output=tmp_path, settings=idle, device=GPU)
    assert toy.found(model.tag("So it was lynx")) == [("lynx", "animal")]


@pytest.mark.parametrize(("first", "second"), [(GPU, GPU), (GPU, "cpu"), ("cpu", GPU)])
def test_a_run_resumes_on_either_device(tmp_path, encoder, monkeypatch, caplog, first, second):
    step, count, settings = Stepper.step, itertools.count(), {"epochs": 12, "export": "none"}

    def stopping(stepper, *arguments):
        if next(count) == 60:
            raise Interrupted
        return step(stepper, *arguments)

    monkeypatch.setattr(Stepper, "step", stopping)
    with pytest.raises(Interrupted):
        toy.train(tmp_path, encoder, device=first, **settings)
    caplog.set_level("INFO", "spanlore")
    toy.train(tmp_path, encoder, device=second, resume=True, **settings)
    assert "Resuming at epoch" in caplog.text
    tagged = spanlore.load(tmp_path, device=GPU).tag_many(GOLD)
    assert spanlore.evaluate(GOLD, tagged, resamples=0).macro.f1 > 0.9


def test_the_included_model_answers_as_its_int8_graphs_do(starter):
    texts = ["paul mccartney lives in london", "she flew from lisbon to new york"]
    on_gpu = spanlore.load("starter", kb=None, device=GPU)
    assert_same(on_gpu.tag_many(texts), starter.tag_many(texts), tolerance=0.1)
    by_name = [model.tag(texts[0], types=["singer", "city"]) for model in (on_gpu, starter)]
    assert toy.found(by_name[0]) == [("paul mccartney", "singer"), ("london", "city")]
    assert toy.found(by_name[1]) == toy.found(by_name[0])
