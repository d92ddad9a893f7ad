import json
import math
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from support import toy

import spanlore
from spanlore import SpanloreError
from spanlore.runtime.folder import ModelFolder
from spanlore.storage.folders import writing_to
from spanlore.training import run
from spanlore.training.loop import Loop
from spanlore.training.objective import Objective

SETTINGS = {"epochs": 3, "dropout": 0.2, "checkpoint_minutes": 0, "export": "none"}
KILLED_IN_EPOCH_2 = f"""
import itertools, os, sys
from support import toy
from spanlore.training.optimization import Stepper

steps, step = itertools.count(), Stepper.step
Stepper.step = lambda *arguments: os._exit(9) if next(steps) == 40 else step(*arguments)
toy.train(*sys.argv[1:], **{SETTINGS})
"""


def weights(folder):
    return ModelFolder.open(folder).manifest.member.weights.sha256


def log(folder):
    return [json.loads(line) for line in (folder / "epochs.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def killed_run(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("killed")
    command = [sys.executable, "-c", KILLED_IN_EPOCH_2, folder, encoder]
    assert subprocess.run(command, cwd=Path(__file__).parents[1]).returncode == 9
    return folder


@pytest.fixture
def killed(killed_run, tmp_path):
    return shutil.copytree(killed_run, tmp_path / "killed")


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(killed, encoder, tmp_path, caplog):
    caplog.set_level("INFO", "spanlore")
    toy.train(killed, encoder, resume=True, **SETTINGS)
    assert "Resuming at epoch 2" in caplog.text
    unbroken = toy.train(tmp_path / "unbroken", encoder, **SETTINGS)
    assert ModelFolder.open(unbroken).manifest.member.run.best_epoch > 1
    assert weights(killed) == weights(unbroken)
    assert [epoch["loss"] for epoch in log(killed)] == [epoch["loss"] for epoch in log(unbroken)]
    assert not (killed / "checkpoint").exists()

    toy.train(killed, encoder, resume=True, **SETTINGS)
    assert "has finished already" in caplog.text


def test_an_unfinished_run_is_no_model_and_is_not_overwritten(killed, encoder):
    with pytest.raises(SpanloreError, match="unfinished run"):
        spanlore.load(killed)
    with pytest.raises(SpanloreError, match="Add --resume"):
        toy.train(killed, encoder, **SETTINGS)


def test_resuming_refuses_changed_data_or_settings(killed, encoder):
    with pytest.raises(SpanloreError, match="data has changed"):
        toy.train(killed, encoder, resume=True, data=toy.sentences(119), **SETTINGS)
    with pytest.raises(SpanloreError, match="seed was 1 and is now 2"):
        toy.train(killed, encoder, resume=True, seed=2, **SETTINGS)


@pytest.mark.parametrize(
    "spoil",
    [lambda loss: loss * math.inf, lambda loss: loss + (loss - loss).sqrt()],
    ids=["loss", "gradient"],
)
def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(
    killed, encoder, monkeypatch, spoil
):
    state, forward = killed / "checkpoint" / "state.safetensors", Objective.forward
    before = state.read_bytes()
    monkeypatch.setattr(Objective, "forward", lambda *arguments: spoil(forward(*arguments)))
    with pytest.raises(SpanloreError, match=r"not finite at epoch 2.*checkpoint.best"):
        toy.train(killed, encoder, resume=True, **SETTINGS)
    assert state.read_bytes() == before
    assert spanlore.load(killed / "checkpoint" / "best").labels == tuple(sorted(toy.NAMES))


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, encoder):
    toy.train(tmp_path, encoder, epochs=100, patience=2, export="none")
    scores, run = (
        [epoch["macro_f1"] for epoch in log(tmp_path)],
        ModelFolder.open(tmp_path).manifest.member.run,
    )
    assert len(scores) == scores.index(max(scores)) + 3 < 100
    dev = toy.sentences(30, seed=1)
    assert spanlore.evaluate(dev, spanlore.load(tmp_path).tag_many(dev)).macro.f1 == max(scores)
    assert f"Epoch {run.best_epoch} was chosen" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize("precision", ["no", "bf16"])
def test_training_frees_its_weights_before_calibration_loads_the_best(
    tmp_path, encoder, monkeypatch, precision
):
    weights, alive, train, calibrated = [], [], Loop.run, run.calibrated

    def watched(loop):
        weights.extend(map(weakref.ref, loop.network.parameters()))
        return train(loop)

    def counted(*arguments):
        alive.append(sum(each() is not None for each in weights))
        return calibrated(*arguments)

    monkeypatch.setattr(Loop, "run", watched)
    monkeypatch.setattr(run, "calibrated", counted)
    toy.train(tmp_path, encoder, epochs=1, export="none", mixed_precision=precision)
    assert weights
    assert alive == [0]


def test_a_small_data_set_gets_more_epochs(tmp_path, encoder):
    plain = {"entity_free": 0, "fragments": 0, "export": "none"}
    toy.train(tmp_path, encoder, epochs=1, min_steps=40, **plain)
    assert len(log(tmp_path)) == math.ceil(40 / (120 / 8))


def test_training_again_replaces_the_model(model, tmp_path, encoder):
    folder = shutil.copytree(model, tmp_path / "again")
    (folder / "notes.txt").write_text("mine")
    toy.train(folder, encoder, epochs=1, export="none")
    assert weights(folder) != weights(model)
    assert [path.name for path in folder.glob("[gw]*")] == ["weights-2"]
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_folder_with_other_files_or_another_writer_is_refused(tmp_path, encoder):
    with writing_to(tmp_path, ()), pytest.raises(SpanloreError, match="Another process"):
        toy.train(tmp_path, encoder)
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(SpanloreError, match="did not write"):
        toy.train(tmp_path, encoder)
    assert (tmp_path / "README.md").read_text() == "mine"
