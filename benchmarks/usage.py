"""The time and memory of one command."""

import contextlib
import subprocess
import sys
import time

import psutil


def memory(process):
    """Resident bytes of a process and its workers together."""
    with contextlib.suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    return 0


def usage(*arguments):
    """Run `spanlore` with these arguments, and say what it took."""
    command = [sys.executable, "-m", "spanlore", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    return f"{time.perf_counter() - started:6.1f} s, {peak / 1e6:4.0f} MB of memory"
