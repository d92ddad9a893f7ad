"""Time, memory and disk of `kb build`, also at ten times the entries, and the time of a change.

python benchmarks/knowledge_build.py DATA/knowledge --output kb
"""

import argparse
import contextlib
import lzma
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def memory(process):
    """Resident bytes of a process and its workers together."""
    with contextlib.suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    return 0


def measure(name, folder, *arguments):
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "spanlore", "kb", *arguments, folder], **QUIET)
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"kb {arguments[0]} failed")
    disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    took = time.perf_counter() - started
    print(f"{name:<20}{took:6.1f} s, {peak / 1e6:4.0f} MB of memory, {disk / 1e6:5.0f} MB on disk")


def main(sources, kb, scratch):
    measure("every source", kb, "build", sources, "--output")
    (new := scratch / "new.csv").write_text("title\n" + "\n".join(f"Orn {n}" for n in range(1000)))
    measure("add 1,000 entries", kb, "add", new, "--kb")
    measure("remove them", kb, "remove", "--source", "new", "--kb")
    for name, step in (("a tenth of enwiki", 10), ("all of enwiki", 1)):
        with lzma.open(sources / "enwiki.jsonl.xz") as lines, (scratch / "a.jsonl").open("wb") as f:
            f.writelines(islice(lines, 0, None, step))
        measure(name, scratch / f"kb-{step}", "build", scratch / "a.jsonl", "--output")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="a folder of sources with enwiki.jsonl.xz")
    parser.add_argument("--output", type=Path, required=True, help="where the whole base stays")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(options.sources, options.output, Path(temporary))
