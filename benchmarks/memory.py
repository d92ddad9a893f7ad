"""Peak memory of `spanlore tag` on a file and on one ten times as long. Linux only.

python benchmarks/memory.py DATA/multiconer2/en_train.conll
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import spanlore


def peak_megabytes(texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "texts.txt"
        path.write_text("\n".join(texts), encoding="utf-8")
        command = [sys.executable, "-m", "spanlore", "tag", "--input", path]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("spanlore tag failed")
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", help="a file of texts or of labelled sentences")
    texts = [each.text for each in spanlore.read(parser.parse_args().sentences, labelled=False)]
    for part in (texts[::10], texts):
        print(f"{len(part):>7} texts: {peak_megabytes(part):.0f} MB")
