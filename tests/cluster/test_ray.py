import json
import socket
import subprocess

import psutil
import pyarrow
import pyarrow.parquet
import pytest
from support import lore, toy
from support.knowledge import base_of, json_lines
from support.nodes import command, kill, run, two_nodes

import spanlore

pytestmark = pytest.mark.slow

SETTINGS = [f"--set={key}={value}" for key, value in toy.SETTINGS.items()]


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as running:
        yield running


def test_members_trained_on_two_nodes_equal_those_trained_here(cluster, cli, encoder, tmp_path):
    documents, kb = lore.world(tmp_path / "kb", 0, 60)
    spanlore.write(documents, data := tmp_path / "train.jsonl")
    train = ("train", data, "--encoder", encoder, "--kb", kb, *SETTINGS, "--set=seeds=2")
    spread = command(*train, "--output", "spread", "--cluster", cluster.address)
    assert "Run 2 of 2 has ended" in run(spread, env=cluster.environment, cwd=tmp_path).stderr
    assert cli(*train, "--threads", 1, "--output", tmp_path / "here").status == 0
    models = [spanlore.load(tmp_path / name, kb=kb) for name in ("spread", "here")]
    assert list(models[0].tag_many(documents)) == list(models[1].tag_many(documents))


def test_grid_points_run_as_tasks(cluster, encoder, tmp_path):
    spanlore.write(toy.sentences(120), data := tmp_path / "train.jsonl")
    grid = [each for each in SETTINGS if "set=learning" not in each]
    tune = ("tune", data, "--encoder", encoder, *grid, "--set=grid.learning_rate=1e30,5e-3")
    done = run(
        command(*tune, "--output", tmp_path / "t", "--cluster", cluster.address),
        env=cluster.environment,
    )
    assert "Run 2 of 2 has ended" in done.stderr
    trials = json.loads((tmp_path / "t" / "tuning.json").read_text())["trials"].values()
    assert [(each["score"] is None, each["wins"]) for each in trials] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("token", [{"RAY_AUTH_TOKEN": "wrong"}, {}], ids=["wrong", "missing"])
def test_a_token_that_does_not_fit_is_named(cluster, file, token):
    others = {key: value for key, value in cluster.environment.items() if key != "RAY_AUTH_TOKEN"}
    tag = command("tag", "--input", file("in.txt", "a\n"), "--cluster", cluster.address)
    done = subprocess.run(tag, env=others | token, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "do not have the same token" in done.stderr


def test_every_record_comes_once_though_a_node_is_killed(cluster, cli, model, tmp_path):
    """It comes last of the tests on this cluster, which it leaves with one node."""
    (folder := tmp_path / "in").mkdir()
    rows = [{"n": str(n), "text": each.text} for n, each in enumerate(toy.sentences(9000))]
    (folder / "a.jsonl").write_text(json_lines(*rows[:5000]))
    (folder / "b.csv").write_text(
        "n;text\n" + "".join(f"{r['n']};{r['text']}\n" for r in rows[5000:7000])
    )
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows[7000:]), folder / "c.parquet")
    tag = ("tag", "--input", folder, "--model", model)
    spread = command(*tag, "--cluster", cluster.address)
    with subprocess.Popen(
        spread, env=cluster.environment, stdout=subprocess.PIPE, text=True
    ) as job:
        try:
            lines = [job.stdout.readline()]
            while lines[-1] and not _is_tagging(cluster.second):
                lines.append(job.stdout.readline())
            assert len(lines) < len(rows) / 2
            kill(cluster.second)
            lines += job.stdout
            assert job.wait(timeout=60) == 0
        finally:
            job.kill()
    assert list(map(json.loads, lines)) == cli(*tag).records


def _is_tagging(node):
    try:
        titles = [" ".join(each.cmdline()) for each in node.children(True)]
    except psutil.Error:
        return False
    return any(title.startswith("ray::MapBatches") for title in titles)


def test_a_local_cluster_uses_knowledge_and_names_skipped_rows(cli, file, tmp_path):
    base = base_of(tmp_path / "kb", {"id": "a", "title": "cagoule", "kind": "rain jacket"})
    source = file("in.jsonl", '{"text": "where is my cagoule"}\n{"text": [1]}\n{"text": "no"}\n')
    tag = ("tag", "--input", source, "--kb", base.path, "--on-error", "skip")
    done, plain = run(command(*tag, "--cluster", "local")), cli(*tag)
    assert (done.stdout, done.stderr) == (plain.out, plain.err)
    assert "in.jsonl:2" in done.stderr


def test_a_local_cluster_takes_types(cli, file, model):
    types = file("types.toml", '[types.sku]\npattern = "A[0-9]"\n[types.date]')
    source = file("in.txt", "send A1 tomorrow\n")
    tag = ("tag", "--input", source, "--model", model, "--types", types, "--today", "2026-03-01")
    done = run(command(*tag, "--cluster", "local"))
    assert done.stdout == cli(*tag).out
    assert [each.get("value") for each in json.loads(done.stdout)["entities"]] == [
        None,
        "2026-03-02",
    ]


def test_mistakes_show_before_a_cluster_starts(cli, file):
    tag = ("tag", "--input", file("in.txt", "a\n"), "--cluster")
    assert "reads files" in cli("tag", "a", "--cluster", "local").error
    assert "no type 'Nope'" in cli(*tag, "local", "--only", "Nope").error
    assert "Ray's client" in cli(*tag, "ray://127.0.0.1:1").error
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "refused" in cli(*tag, f"127.0.0.1:{closed.getsockname()[1]}").error
