"""`train --from`."""

from dataclasses import replace

import pytest
import torch
from support import toy
from support.knowledge import base_of

import spanlore
from spanlore import SpanloreError
from spanlore.export.graphs import write_graphs
from spanlore.networks.graph_weights import read_weights
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.torch_backend import load_network

RENAMED = {"Artist": "Who", "HumanSettlement": "Where", "Food": "Food"}
BRIEF = {"epochs": 1, "min_steps": 0, "head_learning_rate": 1e-2, "warmup": 0}


def renamed(documents):
    return [
        replace(each, entities=[replace(e, label=RENAMED[e.label]) for e in each.entities])
        for each in documents
    ]


def score(output, **options):
    dev = renamed(toy.sentences(30, seed=1))
    model = spanlore.train(renamed(toy.sentences(100)), dev=dev, output=output, **options)
    return spanlore.evaluate(dev, model.tag_many(dev))


def test_a_trained_model_learns_new_labels_sooner_than_a_fresh_one(model, encoder, tmp_path):
    spanlore.export(model, output=tmp_path / "graphs")  # As the starter is, without weights.
    settings = BRIEF | {"epochs": 3, "head_learning_rate": 3e-3}
    further = score(tmp_path / "further", start_from=tmp_path / "graphs", settings=settings)
    fresh = score(tmp_path / "fresh", recipe="adapt", encoder=encoder, settings=settings)
    assert sorted(further.types) == ["Food", "Where", "Who"]
    assert further.macro.f1 > fresh.macro.f1 + 0.2
    assert str(tmp_path) not in (tmp_path / "further" / "spanlore.json").read_text()


def test_labels_of_the_same_name_keep_their_answers_and_new_ones_their_edges(model, tmp_path):
    idle = BRIEF | {"learning_rate": 1e-12, "head_learning_rate": 1e-12, "max_width": 20}
    scores = score(tmp_path / "idle", start_from=model, settings=idle)
    assert scores.types["Food"].recall > 0.9
    assert scores.unlabelled.precision > 0.9


def test_a_change_under_half_an_int8_step_survives_the_export(model, tmp_path):
    spanlore.export(model, output=tmp_path / "graphs", precision="int8")
    folder = ModelFolder.open(tmp_path / "graphs")
    member = folder.manifest.member
    network = load_network(folder, member, to_train=True)
    before = load_network(folder, member).encoder.state_dict()
    torch.manual_seed(0)
    changes = {}
    for name, layer in network.encoder.named_modules():
        if isinstance(layer, torch.nn.Linear):
            step = layer.weight.data.abs().amax(1, keepdim=True) / 64
            changes[f"{name}.weight"] = 0.2 * step * torch.randn_like(layer.weight).sign()
            layer.weight.data += changes[f"{name}.weight"]
    graphs = write_graphs(folder.inputs(member), network, tmp_path, "int8")
    data = [tmp_path / each.path for each in graphs.data]
    after = read_weights(tmp_path / graphs.encoder.path, "", data)
    kept = [((after[name] - before[name]) / own).mean() for name, own in changes.items()]
    assert sum(kept) / len(kept) == pytest.approx(1, abs=0.15)


def test_the_starter_goes_on_reading_knowledge_and_keeps_its_credits(tmp_path, cli, file):
    base = base_of(tmp_path / "kb", {"id": "k", "title": "kimchi", "kind": "side dish"}).path
    spanlore.write(renamed(toy.sentences(30)), data := tmp_path / "train.jsonl")
    train = "train", data, "--from", "starter", "--kb", base, "--output", tmp_path / "mine"
    assert "Runs: 1" in cli(*train, "--dry-run").out
    cli(*train, "--set", "epochs=1", "--set", "min_steps=0", "--set", "export=none")
    (entity,) = spanlore.load(tmp_path / "mine", kb=base).tag("we like kimchi a lot").entities
    assert (entity.label, entity.entry.id) == ("Food", "k")
    assert "MultiCoNER" in (tmp_path / "mine" / "README.md").read_text(encoding="utf-8")
    assert ModelFolder.open(tmp_path / "mine").manifest.recipe["start_from"] == "starter"


def test_what_cannot_be_inherited_is_refused(model, encoder, tmp_path, cli):
    with pytest.raises(SpanloreError, match="the encoder is that of"):
        score(tmp_path / "out", start_from=model, encoder=encoder)
    with pytest.raises(SpanloreError, match="the hidden_size is that of"):
        score(tmp_path / "out", settings={"start_from": str(model), "hidden_size": 7})
    with pytest.raises(SpanloreError, match="Choose another --output"):
        score(model, start_from=model)
    cli("ensemble", model, model, "--output", tmp_path / "both")
    with pytest.raises(SpanloreError, match="single tagger"):
        score(tmp_path / "out", start_from=tmp_path / "both")
