import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import toy
from support.nodes import free_port, run

import spanlore
from spanlore.training.optimization import ProcessGroup

pytestmark = pytest.mark.slow

# `python -m spanlore`, which names the threads that are left at its exit. Only Linux lists them.
WATCHED = """
import atexit, pathlib, runpy
threads = pathlib.Path("/proc/self/task")
atexit.register(lambda: print("left:", *(each.read_text() for each in threads.glob("*/comm"))))
runpy.run_module("spanlore", run_name="__main__")
"""


def losses(folder):
    return [json.loads(line)["loss"] for line in (folder / "epochs.jsonl").read_text().splitlines()]


def test_two_processes_take_the_steps_of_one(cli, encoder, tmp_path):
    encoder = shutil.copytree(encoder, tmp_path / "encoder")
    config = json.loads((encoder / "config.json").read_text())
    config |= {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    (encoder / "config.json").write_text(json.dumps(config))
    spanlore.write(toy.sentences(60), data := tmp_path / "train.jsonl")
    settings = [f"--set={key}={value}" for key, value in (toy.SETTINGS | {"batch_size": 7}).items()]
    train = ["train", str(data), "--encoder", str(encoder), "--device", "cpu", *settings]
    launch = [Path(sys.executable).with_name("accelerate"), "launch", "--multi_gpu"]
    (script := tmp_path / "watched.py").write_text(WATCHED)
    launch += ["--num_processes=2", f"--main_process_port={free_port()}", script]
    loopback = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    done = run([*launch, *train, "--output", tmp_path / "two"], env=loopback)
    assert done.stderr.count("Epoch 1/") == 1
    assert done.stdout.count("left:") == 2
    assert "gloo" not in done.stdout  # Such a thread aborts the exit now and then.
    assert cli(*train, "--output", tmp_path / "one").status == 0
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=0.01)
    assert spanlore.load(tmp_path / "two").labels


def test_a_process_with_no_example_counts_for_nothing():
    for is_summed, weight in ((False, 1.5), (True, 3)):
        shares = [ProcessGroup(rank, 3).share("ab", is_summed=is_summed) for rank in range(3)]
        assert shares == [("a", weight), ("b", weight), ("a", 0)]


def test_several_members_are_refused(encoder, tmp_path, monkeypatch):
    for key, value in {"LOCAL_RANK": "0", "WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(key, value)
    with pytest.raises(spanlore.SpanloreError, match="use --cluster"):
        toy.train(tmp_path, encoder, seeds=2)
