import json
import os
import shutil
import subprocess
import sys

import huggingface_hub
import pytest
import torch
from support.toy import found

import spanlore
from spanlore import SpanloreError
from spanlore.export import quantizing
from spanlore.export.publishing import model_card
from spanlore.networks.encoder import Encoder
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import STARTER
from spanlore.runtime.torch_backend import load_network

TEXT, ENTITIES = "we like ana reis a lot", [("ana reis", "Artist")]


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "moved")


def weights(path):
    folder = ModelFolder.open(path)
    return load_network(folder, folder.manifest.member).state_dict()


def edit_manifest(folder, change):
    manifest = json.loads((folder / "spanlore.json").read_bytes())
    change(manifest)
    (folder / "spanlore.json").write_text(json.dumps(manifest))


def test_a_folder_can_be_moved_and_names_no_path_and_holds_no_pickle(copy, encoder):
    assert found(spanlore.load(copy).tag(TEXT)) == ENTITIES
    suffixes = {path.suffix for path in copy.rglob("*") if path.is_file()}
    assert suffixes <= {".json", ".jsonl", ".md", ".onnx", ".safetensors", ".lock"}
    for name in ("spanlore.json", "README.md"):
        assert str(encoder.parent) not in (copy / name).read_text(encoding="utf-8")


def test_a_model_trained_on_lower_case_lowers_its_input(model):
    assert ModelFolder.open(model).manifest.member.lowercase
    assert found(spanlore.load(model).tag(TEXT.upper())) == [("ANA REIS", "Artist")]


def test_a_newer_format_is_refused(copy):
    edit_manifest(copy, lambda manifest: manifest.update(format=99, stages="unknown shape"))
    with pytest.raises(SpanloreError, match=r"format 99.*Upgrade"):
        spanlore.load(copy)


@pytest.mark.parametrize("name", ["spanlore.json", "tokenizer.json", "encoder.onnx", "head.onnx"])
def test_a_damaged_file_is_named(copy, name):
    (path,) = copy.rglob(name)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(SpanloreError, match=f"damaged.*{name}"):
        spanlore.load(copy)


def test_nothing_outside_the_folder_is_read(copy, tmp_path):
    shutil.move(copy / "tokenizer-1" / "tokenizer.json", tmp_path)

    def point_outside(manifest):
        manifest["stages"][0]["members"][0]["tokenizer"]["path"] = "../tokenizer.json"

    edit_manifest(copy, point_outside)
    with pytest.raises(SpanloreError, match="outside the folder"):
        spanlore.load(copy)


def test_a_folder_has_no_say_in_what_code_runs(model):
    config = ModelFolder.open(model).manifest.member.encoder_config
    naming_code = {"auto_map": {"AutoModel": "mine.Model"}, "attn_implementation": "some/kernel"}
    assert Encoder.from_config(config | naming_code).config == config


def test_a_missing_model_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    with pytest.raises(SpanloreError, match="no model at"):
        spanlore.load("runs/en")
    with pytest.raises(SpanloreError, match="no model folder"):
        spanlore.load("runs")


def cached(model, cache, commit="a" * 40):
    """The model as the Hub's client stores it: links to its own blobs, and on to shared ones."""
    repository = cache / "models--team--tagger"
    snapshot = repository / "snapshots" / commit
    for at, path in enumerate(path for path in model.rglob("*") if path.is_file()):
        shared, own = cache / "blobs" / f"{at:02}" / "content", repository / "blobs" / str(at)
        link = snapshot / path.relative_to(model)
        for each in (shared, own, link):
            each.parent.mkdir(parents=True, exist_ok=True)
        own.symlink_to(shutil.copyfile(path, shared))
        link.symlink_to(own)
    (repository / "refs").mkdir()
    for name in ("main", "v2"):
        (repository / "refs" / name).write_text(commit)
    return snapshot


def test_a_repository_loads_from_the_hubs_cache(model, tmp_path, monkeypatch):
    cached(model, tmp_path)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for name in ("team/tagger", "team/tagger@v2", f"team/tagger@{'a' * 40}"):
        assert found(spanlore.load(name).tag(TEXT)) == ENTITIES
    for name in ("team/other", "team/tagger@v3"):
        with pytest.raises(SpanloreError, match=f"{name} is neither a folder"):
            spanlore.load(name)


def test_a_snapshot_loads_by_its_path_with_weights_in_shared_blobs(starter, tmp_path):
    text = "hey jude by the beatles"
    assert spanlore.load(cached(STARTER, tmp_path)).tag(text) == starter.tag(text)


def test_export_stays_a_function_beside_the_package_of_that_name():
    assert spanlore.export is sys.modules["spanlore.export.publishing"].export


def test_a_card_names_languages_by_iso_639_codes(model):
    languages = ["EN", "pt-BR", "zh_Hans", "multi", "und", "german"]
    manifest = ModelFolder.open(model).manifest.with_members(
        lambda member: member.changed(run=member.run.changed(languages=languages))
    )
    assert 'language: ["en", "pt", "zh", "multilingual"]' in model_card(manifest)


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_onnx_runtime_loads_unless_the_user_chose(given, expected):
    others = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    code = "import os, sys, spanlore; print(os.environ['ORT_DISABLE_TELEMETRY'], *sys.modules)"
    setting, *modules = subprocess.check_output(
        [sys.executable, "-c", code], env=others | given, text=True
    ).split()
    assert (setting, "onnxruntime" in modules) == (expected, False)


@pytest.mark.parametrize(
    ("precision", "tolerance"), [("float", 0), ("int8", 0.02), ("static", 0.02)]
)
def test_pytorch_reads_the_weights_back_from_a_copy_with_graphs_alone(
    model, tmp_path, precision, tolerance
):
    spanlore.export(model, precision=precision, output=tmp_path / "slim")
    assert not list((tmp_path / "slim").rglob("*.safetensors"))
    original = weights(model)
    recovered = weights(tmp_path / "slim")
    torch.testing.assert_close(recovered, original, atol=tolerance, rtol=0)
    with pytest.raises(SpanloreError, match="only graphs"):
        spanlore.export(tmp_path / "slim")


@pytest.mark.parametrize("precision", ["float", "int8", "static"])
def test_graphs_too_large_for_one_file_keep_their_weights_beside_them(copy, monkeypatch, precision):
    monkeypatch.setattr("spanlore.networks.graph_weights._MAX_SINGLE_FILE", 0)
    spanlore.export(copy, precision=precision)
    assert ModelFolder.open(copy).manifest.member.graphs.data
    assert [path.name for path in copy.glob("graphs-*")] == ["graphs-2"]
    assert found(spanlore.load(copy).tag(TEXT)) == ENTITIES


def test_a_failed_export_leaves_the_model_as_it_was(copy, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr(quantizing, "quantize_dynamic", full_disk)
    with pytest.raises(OSError, match="No space"):
        spanlore.export(copy)
    assert found(spanlore.load(copy).tag(TEXT)) == ENTITIES


def test_a_device_that_is_not_there_is_named(model):
    with pytest.raises(SpanloreError, match="no GPU for cuda:99"):
        spanlore.load(model, device="cuda:99")
    with pytest.raises(SpanloreError, match="no device"):
        spanlore.load(model, device="gpu")
