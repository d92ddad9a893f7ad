"""Training and exporting the head `open-span`."""

import itertools

import numpy as np
import pytest
import torch
from support import open_toy, toy

import spanlore
from spanlore import SpanloreError
from spanlore.features.inputs import Sentence
from spanlore.features.windows import pad
from spanlore.heads.word_span import span_edges
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.runtime.folder import ModelFolder
from spanlore.runtime.loading import Hardware, load_tagger
from spanlore.runtime.taggers import Knowledge
from spanlore.runtime.torch_backend import load_network
from spanlore.training.distant.records import MentionSet, write_mentions
from spanlore.training.optimization import Stepper

TEXTS = [
    "We like Paris in texas",
    "kimchi",
    "They spoke of Porto Alegre and a Jaguar and rye bread and Ana Reis today",
]
SHORT = {"epochs": 2, "mention_sentences": 250, "checkpoint_minutes": 0, "export": "none"}


class Interrupted(Exception):
    pass


@pytest.fixture(scope="module")
def copies(open_model, tmp_path_factory):
    """Copies for deployment, which have no PyTorch weights."""
    folder = tmp_path_factory.mktemp("copies")
    for precision in ("float", "int8", "static"):
        spanlore.export(open_model, precision=precision, output=folder / precision)
    return folder


def weights(path):
    folder = ModelFolder.open(path)
    return load_network(folder, folder.manifest.member).state_dict()


def arrays(path, kb, *, graphs, fast):
    """Every network's outputs for `TEXTS`. PyTorch reads them as one padded batch."""
    folder = ModelFolder.open(path)
    member = folder.manifest.member if graphs else folder.manifest.member.changed(graphs=None)
    tagger = load_tagger(folder, member, Hardware(fast=fast), stays=True)
    windows = [tagger.inputs.windows(Sentence(text.split()))[0] for text in TEXTS]
    knowledge = Knowledge([KnowledgeBase.open(kb)])
    found = [tagger.backend().read_types(np.eye(48, dtype=np.float32)[:count]) for count in (1, 9)]
    for own in tagger.run(windows, knowledge, lambda steps: steps.proposals):
        (answer,) = own.links
        spans, entries = len(answer.evidence.rows), len(answer.evidence.described) + 1
        found += [own.pieces[: len(own.window.ids)], own.scores, own.mention_odds]
        found += [own.span_vectors(range(len(own.firsts))), answer.mention_changes[:spans]]
        found += [answer.links[:spans, :entries], answer.attention[:spans, :entries]]
        found += [answer.votes[:entries], answer.types[:entries]]
    return found


@pytest.mark.parametrize("fast", [False, True])
def test_float_graphs_give_what_pytorch_gives(open_model, open_world, copies, fast):
    graphs = arrays(copies / "float", open_world.kb, graphs=True, fast=fast)
    plain = arrays(open_model, open_world.kb, graphs=False, fast=fast)
    for ours, theirs in zip(graphs, plain, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_every_weight_is_read_back_from_the_graphs(open_model, copies):
    trained, exact, rounded = map(weights, (open_model, copies / "float", copies / "int8"))
    for name, weight in trained.items():
        assert exact[name].equal(weight), name
        limit = 0.05 * weight.abs().max() if name.startswith("encoder.") else 0
        assert (rounded[name] - weight).abs().max() <= limit, name


def test_static_scales_keep_the_weights_and_the_answers(open_world, copies):
    torch.testing.assert_close(weights(copies / "static"), weights(copies / "int8"), atol=0, rtol=0)
    for fast in (False, True):
        options = {"kb": open_world.kb, "fast": fast, "types": open_toy.TYPES}
        ours, theirs = (
            list(map(toy.found, spanlore.load(copies / name, **options).tag_many(TEXTS)))
            for name in ("static", "int8")
        )
        assert ours == theirs


def test_a_copy_for_deployment_answers_alike(open_model, open_world, copies):
    assert not list(copies.glob("*/weights-*"))
    for fast in (False, True):
        ours, theirs = (
            spanlore.load(path, kb=open_world.kb, fast=fast, types=open_toy.TYPES)
            for path in (copies / "int8", open_model)
        )
        assert list(ours.tag_many(TEXTS)) == list(theirs.tag_many(TEXTS))


@pytest.mark.parametrize("precision", ["float", "int8", "static"])
def test_the_early_exit_shares_its_layers_and_embeddings(copies, precision):
    sizes = {path.name: path.stat().st_size for path in copies.glob(f"{precision}/graphs-*/*")}
    assert sum(name.startswith("embeddings-") for name in sizes) == 1
    # The matrices of the first layer: four of attention, and two of the feed-forward part.
    assert sizes["layers.data"] >= (4 * 48 * 48 + 2 * 48 * 64) * (4 if precision == "float" else 1)


def test_the_folder_says_that_it_needs_format_2_and_names_no_local_path(open_model, open_world):
    assert ModelFolder.open(open_model).manifest.format == 2
    for name in ("spanlore.json", "README.md"):
        assert str(open_world.kb.parent) not in (open_model / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("counts", [[1], [2, 3], [9, 4, 1]])
def test_spans_have_the_same_vectors_in_training_and_in_tagging(open_model, counts):
    folder = ModelFolder.open(open_model)
    head = load_network(folder, folder.manifest.member).head
    edges = zip(*(span_edges(count, head.width.num_embeddings) for count in counts), strict=True)
    firsts, lasts = (torch.from_numpy(pad(each)) for each in edges)
    words = torch.randn(len(counts), max(counts), 48, generator=torch.Generator().manual_seed(0))
    trained, tagged = (head.train(mode).hidden(words, firsts, lasts) for mode in (True, False))
    torch.testing.assert_close(trained, tagged, atol=1e-4, rtol=0)


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(open_world, tmp_path, monkeypatch):
    steps, step = itertools.count(), Stepper.step

    def interrupted(*arguments):
        if next(steps) == 30:
            raise Interrupted
        return step(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(Stepper, "step", interrupted)
        open_toy.train(tmp_path / "broken", open_world, **SHORT)

    changed = open_world._replace(mentions=tmp_path / open_world.mentions.name)
    write_mentions(changed.mentions, MentionSet(open_toy.annotated(50), {}, []))
    with pytest.raises(SpanloreError, match="data has changed"):
        open_toy.train(tmp_path / "broken", changed, resume=True, **SHORT)

    resumed = weights(open_toy.train(tmp_path / "broken", open_world, resume=True, **SHORT))
    unbroken = weights(open_toy.train(tmp_path / "unbroken", open_world, **SHORT))
    assert [name for name, weight in resumed.items() if not weight.equal(unbroken[name])] == []


@pytest.mark.parametrize("has_weights", [True, False])
def test_training_further_without_mentions_gives_a_model_of_its_own_labels(
    open_model, open_world, copies, tmp_path, has_weights
):
    settings = toy.SETTINGS | {"epochs": 1, "learning_rate": 1e-4, "head_learning_rate": 1e-4}
    ner = spanlore.train(
        open_toy.labelled(40),
        output=tmp_path / "new",
        start_from=open_model if has_weights else copies / "int8",
        kb=open_world.kb,
        settings=settings | {"export": "none"},
        device="cpu",
    )
    assert toy.found(ner.tag("So it was Lisbon")) == [("Lisbon", "HumanSettlement")]
    with pytest.raises(SpanloreError, match="knows only its own types"):
        ner.tag("So it was Lisbon", types=["vehicle"])
    with pytest.raises(SpanloreError, match="no early exit"):
        spanlore.load(tmp_path / "new", fast=True)


def test_it_trains_and_exports_from_xlm_r_with_no_knowledge(open_world, encoder, tmp_path):
    world = open_world._replace(encoder=encoder, kb=None)
    open_toy.train(tmp_path / "new", world, **SHORT | {"epochs": 1, "export": "int8"})
    graphs = ModelFolder.open(tmp_path / "new").manifest.member.graphs
    assert (bool(graphs.fast), bool(graphs.types), graphs.rescorer) == (True, True, None)
    spanlore.export(tmp_path / "new", output=tmp_path / "copy")
    assert weights(tmp_path / "copy").keys() == weights(tmp_path / "new").keys()


def test_mentions_teach_a_word_span_model_to_type_by_name(open_world, tmp_path, monkeypatch):
    monkeypatch.chdir(open_world.encoder.parent)  # A model keeps only the name of its encoder.
    toy.train(tmp_path / "old", open_world.encoder, epochs=1, export="none")
    settings = SHORT | {"epochs": 1, "min_steps": 0, "mentions": str(open_world.mentions)}
    output, old = tmp_path / "new", tmp_path / "old"
    spanlore.train(
        open_toy.labelled(40), output=output, start_from=old, settings=settings, device="cpu"
    )
    member = ModelFolder.open(output).manifest.member
    assert (member.head.head, member.reads_types) == ("open-span", True)


def test_only_the_head_open_span_takes_mentions(open_world, tmp_path):
    with pytest.raises(SpanloreError, match="only the head open-span"):
        open_toy.train(tmp_path / "new", open_world, head="word-span")


def test_mentions_too_few_to_teach_a_type_are_refused(open_world, tmp_path):
    world = open_world._replace(mentions=tmp_path / "few.jsonl")
    write_mentions(world.mentions, MentionSet(open_toy.annotated(3), {}, []))
    with pytest.raises(SpanloreError, match="mentions"):
        open_toy.train(tmp_path / "new", world, **SHORT)


def test_layers_keeps_the_first_layers_of_the_encoder(open_world, tmp_path):
    open_toy.train(tmp_path / "one", open_world, **SHORT | {"layers": 1, "min_steps": 0})
    folder = ModelFolder.open(tmp_path / "one")
    assert len(load_network(folder, folder.manifest.member).encoder.model.encoder.layer) == 1
    with pytest.raises(SpanloreError, match="Set layers to fewer"):
        open_toy.train(tmp_path / "many", open_world, **SHORT | {"layers": 99})
