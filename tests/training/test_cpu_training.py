"""What makes training on a CPU quicker must leave it learning."""

import json

import pytest
import torch
from support import open_toy

from spanlore.networks.cpu_training import ByteDropout
from spanlore.training.simulated_kbs import TrainingLinker


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_keeps_its_rate_and_the_mean(rate):
    torch.manual_seed(0)
    dropped = ByteDropout(rate)(torch.ones(333, 601))
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert len(dropped.unique()) == 2


def test_dropout_leaves_values_alone_outside_training_and_at_a_rate_of_zero():
    values = torch.randn(5, 3)
    assert torch.equal(ByteDropout(0.5).eval()(values), values)
    assert torch.equal(ByteDropout(0.0)(values), values)


def test_bf16_learns_with_look_ups_for_a_share_of_the_sentences(open_world, tmp_path, monkeypatch):
    linked = []

    def counting(linker, batch):
        linked.extend(each for each in batch if each.annotated is None)
        return TrainingLinker(linker, batch)

    monkeypatch.setattr("spanlore.training.objective.TrainingLinker", counting)
    settings = {"epochs": 2, "mention_sentences": 100, "export": "none", "dropout": 0.1}
    open_toy.train(tmp_path, open_world, mixed_precision="bf16", linked_sentences=0.5, **settings)
    first, second = map(json.loads, (tmp_path / "epochs.jsonl").read_text().splitlines())
    assert second["loss"] < first["loss"]
    assert 0 < len(linked) < 2 * 40
