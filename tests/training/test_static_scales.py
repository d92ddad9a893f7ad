"""An encoder with static int8 scales reads several windows at once, and none changes another."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from support.encoders import FAMILIES
from support.toy import found
from transformers import AutoConfig, AutoModel

import spanlore
from spanlore.export.graphs import encoder_graph
from spanlore.export.quantizing import smooth
from spanlore.networks.encoder import Encoder, load_pretrained
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.onnx_backend import OnnxBackend, open_graph

TEXTS = ["we like ana reis a lot", "so it was", "we like rye bread a lot", "they spoke of kimchi"]


@pytest.fixture(scope="module")
def static(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("static") / "model"
    spanlore.export(model, precision="static", output=folder)
    return folder


@pytest.fixture(scope="module")
def backend(static):
    folder = ModelFolder.open(static)
    return OnnxBackend(folder, folder.manifest.member.graphs, threads=2)


def modern_bert():
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_attention_heads": 4}
    controls = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = AutoConfig.for_model(
        "modernbert", vocab_size=99, num_hidden_layers=2, **sizes, **controls
    )
    torch.manual_seed(0)
    return Encoder(AutoModel.from_config(config))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", [*FAMILIES, "modernbert"])
def test_a_batch_gives_each_row_its_own_vectors(family, encoder_folders, tmp_path):
    is_modern = family == "modernbert"
    encoder = modern_bert() if is_modern else load_pretrained(str(encoder_folders[family])).encoder
    ids = np.random.default_rng(0).integers(4, 90, (5, 11))
    example = {"ids": torch.tensor(ids[:1, :5])}
    smooth(encoder.eval(), example)
    graph = encoder_graph(encoder, encoder, example, "static", tmp_path)
    (path := tmp_path / "encoder.onnx").write_bytes(graph.SerializeToString())
    session = open_graph(path)
    (together,) = session.run(None, {"ids": ids})
    alone = np.concatenate([session.run(None, {"ids": row[None]})[0] for row in ids])
    np.testing.assert_array_equal(together, alone)
    exact = encoder(torch.tensor(ids)).detach().numpy()
    assert np.linalg.norm(together - exact) < 0.05 * np.linalg.norm(exact)


def test_it_finds_what_dynamic_scales_find(model, static):
    ours, theirs = (list(map(found, spanlore.load(m).tag_many(TEXTS))) for m in (static, model))
    assert ours == theirs
    assert ours[0] == [("ana reis", "Artist")]


def test_an_answer_is_the_same_in_any_company(static):
    ner = spanlore.load(static)
    assert list(spanlore.load(static).tag_many(TEXTS)) == [ner.tag(text) for text in TEXTS]


def test_the_folder_says_that_it_needs_format_2(model, static):
    assert [ModelFolder.open(each).manifest.format for each in (model, static)] == [1, 2]


@given(strategies.lists(strategies.integers(1, 512), min_size=1, max_size=300))
def test_batches_hold_each_window_once_in_order_of_length(backend, lengths):
    batches = backend.batches(lengths)
    order = [at for batch in batches for at in batch]
    assert sorted(order) == list(range(len(lengths)))
    assert [lengths[at] for at in order] == sorted(lengths)
    assert all(batch and sum(lengths[at] for at in batch[1:-1]) <= 512 for batch in batches)
