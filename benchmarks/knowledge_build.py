"""Time, memory and disk of `kb build`, also at ten times the entries, and the time of a change.

python benchmarks/knowledge_build.py DATA/knowledge --output kb
"""

import argparse
import lzma
import tempfile
from itertools import islice
from pathlib import Path

from usage import usage


def measure(name, folder, *arguments):
    took = usage("kb", *arguments, folder)
    disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"{name:<20}{took}, {disk / 1e6:5.0f} MB on disk")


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
