"""A run's length: a time budget, small data, and Ctrl-C."""

import itertools
import json

import pytest
from support import toy

import spanlore
from spanlore.cli import train as command
from spanlore.runtime.folder import ModelFolder
from spanlore.training.optimization import Stepper
from spanlore.training.schedule import Clock

SMALL = {"epochs": 3, "min_steps": 12, "export": "none"}


def run_of(folder):
    return ModelFolder.open(folder).manifest.member.run


@pytest.fixture
def steps(monkeypatch):
    """The share of the schedule at each step taken."""
    taken, step = [], Stepper.step

    def noting(self, batch, progress):
        taken.append(progress)
        return step(self, batch, progress)

    monkeypatch.setattr(Stepper, "step", noting)
    return taken


def interrupt(monkeypatch, at):
    count, step = itertools.count(), Stepper.step

    def pressing(*arguments):
        if next(count) == at:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Stepper, "step", pressing)


def test_the_schedule_ends_with_the_time(model, tmp_path, steps, monkeypatch, caplog):
    monkeypatch.setattr(Clock, "spent", property(lambda _: 5.0 * len(steps)))
    caplog.set_level("INFO", "spanlore")
    settings = {"epochs": 50, "min_steps": 0, "export": "none"}
    spanlore.train(
        toy.sentences(100), start_from=model, minutes=1, output=tmp_path, settings=settings
    )
    assert steps == pytest.approx([at / 12 for at in range(12)])
    assert "s left" in caplog.text
    assert "The time is up" in caplog.text
    assert run_of(tmp_path).best_epoch == 2


def test_a_few_sentences_are_all_learnt_in_a_few_long_epochs(model, tmp_path, steps):
    spanlore.train(toy.sentences(20), start_from=model, output=tmp_path, settings=SMALL)
    run = run_of(tmp_path)
    assert (run.train_sentences, run.dev_sentences) == (20, 0)
    assert run.best_epoch == len(run.epochs) == 3
    assert 11 <= len(steps) <= 16


def test_training_ends_once_dev_is_flat(model, tmp_path):
    idle = {"epochs": 20, "patience": 2, "learning_rate": 1e-12, "head_learning_rate": 1e-12}
    data, dev = toy.sentences(20), toy.sentences(30, seed=1)
    spanlore.train(data, dev=dev, start_from=model, output=tmp_path, settings=SMALL | idle)
    assert len(run_of(tmp_path).epochs) == 3


def test_a_run_that_keeps_resumes_exactly(model, tmp_path, monkeypatch):
    settings = SMALL | {"replay": 30, "swaps": 0.5, "checkpoint_minutes": 0}

    def weights(name, **more):
        data, output = toy.sentences(10), tmp_path / name
        spanlore.train(data, start_from=model, keep=True, output=output, settings=settings, **more)
        return ModelFolder.open(output).manifest.member.weights.sha256

    interrupt(monkeypatch, at=11)
    with pytest.raises(KeyboardInterrupt):
        weights("broken")
    assert weights("broken", resume=True) == weights("unbroken")


def test_a_run_from_before_these_settings_resumes_as_it_began(model, tmp_path, monkeypatch):
    before, data = {"min_dev": 0, "fill_epochs": False, "swaps": 0}, toy.sentences(40)
    interrupt(monkeypatch, at=7)
    with pytest.raises(KeyboardInterrupt):
        spanlore.train(data, start_from=model, output=tmp_path, settings=SMALL | before)
    plan = json.loads((path := tmp_path / "checkpoint" / "plan.json").read_text())
    plan["recipe"] = {key: value for key, value in plan["recipe"].items() if key not in before}
    path.write_text(json.dumps(plan))
    spanlore.train(data, start_from=model, output=tmp_path, settings=SMALL, resume=True)
    assert run_of(tmp_path).dev_sentences > 0


@pytest.mark.parametrize("accepts", [True, False])
def test_ctrl_c_offers_the_best_epoch(model, tmp_path, cli, monkeypatch, accepts):
    spanlore.write(toy.sentences(20), data := tmp_path / "train.jsonl")
    interrupt(monkeypatch, at=7)
    monkeypatch.setattr(command, "_agrees", lambda question: accepts)
    settings = [part for key, value in SMALL.items() for part in ("--set", f"{key}={value}")]
    result = cli("train", data, "--from", model, "--output", output := tmp_path / "out", *settings)
    assert (result.status == 0) == accepts == (not (output / "checkpoint").exists())
    if accepts:
        assert run_of(output).best_epoch == 1
        assert spanlore.load(output).tag("we like kimchi a lot").entities
    else:
        assert "Add --resume" in result.err


def test_no_time_is_refused(cli, tmp_path):
    spanlore.write(toy.sentences(5), data := tmp_path / "train.jsonl")
    assert "more than 0" in cli("train", data, "--output", tmp_path / "o", "--minutes", "0").error
