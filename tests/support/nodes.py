"""A Ray cluster of two nodes on loopback, and commands in processes of their own."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from spanlore.cluster.connection import private_cluster, quiet_home

_QUICK_TO_MISS_A_NODE = {
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_initial_delay_ms": "0",
}
_NODES = """
from ray.cluster_utils import Cluster

cluster = Cluster()
for _ in range(2):
    node = cluster.add_node(num_cpus=1, include_dashboard=False, object_store_memory=200_000_000)
print(cluster.address, node.all_processes["raylet"][0].process.pid, flush=True)
input()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def command(*arguments):
    return [sys.executable, "-m", "spanlore", *map(str, arguments)]


def run(arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr[:4000]
    return done


def kill(process):
    """With all that it has started, and without warning."""
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()


@dataclass
class Cluster:
    address: str
    environment: dict
    second: psutil.Process


@contextmanager
def two_nodes():
    with tempfile.TemporaryDirectory() as home:
        environment = (
            os.environ | private_cluster() | quiet_home(Path(home)) | _QUICK_TO_MISS_A_NODE
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _NODES], env=environment, **pipes) as owner:
            try:
                address, raylet = owner.stdout.readline().split()
                yield Cluster(address, environment, psutil.Process(int(raylet)))
            finally:
                kill(psutil.Process(owner.pid))
