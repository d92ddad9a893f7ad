"""A Ray cluster of two nodes on loopback, and commands in processes of their own."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from spanlore.cluster.connection import private_cluster, quiet_home

_QUICK_TO_MISS_A_NODE = {
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_initial_delay_ms": "0",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def command(*arguments):
    return [sys.executable, "-m", "spanlore", *map(str, arguments)]


def run(arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr
    return done


def kill(node):
    """The node with its workers, without warning."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(node.pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@dataclass
class Cluster:
    address: str
    environment: dict
    second: subprocess.Popen


@contextmanager
def two_nodes():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        environment = os.environ | private_cluster() | quiet_home(home) | _QUICK_TO_MISS_A_NODE
        address = f"127.0.0.1:{(port := free_port())}"
        own = f"--head --port={port} --include-dashboard=false --temp-dir={home}"
        for options in (own, f"--address={address}"):
            node = stack.enter_context(_node(options.split(), environment))
        yield Cluster(address, environment, node)


@contextmanager
def _node(options, environment):
    shared = "--block --num-cpus=1 --object-store-memory=200000000 --disable-usage-stats"
    ports = "--min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0"
    start = [Path(sys.executable).with_name("ray"), "start", *f"{shared} {ports}".split(), *options]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(start, env=environment | {"PYTHONUNBUFFERED": "1"}, **streams) as node:
        try:
            assert any("Ray runtime started" in line for line in node.stdout)
            yield node
        finally:
            kill(node)
