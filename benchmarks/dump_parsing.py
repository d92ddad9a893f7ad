"""Reading a dump, beside wikiextractor on the same cores. The dump's pages are repeated.

pip install wikiextractor
python benchmarks/dump_parsing.py DATA/dumps/enwiki-excerpt.xml.bz2
"""

import argparse
import bz2
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spanlore.workers import usable_cores

COPIES = 20


def write_dumps(excerpt, folder):
    """As plain XML, and in Wikimedia's multistream form."""
    header, end, rest = bz2.decompress(excerpt.read_bytes()).partition(b"</siteinfo>\n")
    pages = [
        page.replace(b"</title>", b" %d</title>" % copy).replace(b"<id>", b"<id>%d00" % copy, 1)
        for copy in range(1, COPIES + 1)
        for page in re.findall(rb" *<page>.*?</page>\n", rest, re.DOTALL)
    ]
    runs = (b"".join(pages[start : start + 100]) for start in range(0, len(pages), 100))
    streams = [header + end, *runs, b"</mediawiki>\n"]
    (plain := folder / "plain.xml").write_bytes(b"".join(streams))
    (packed := folder / "multistream.xml.bz2").write_bytes(b"".join(map(bz2.compress, streams)))
    return plain, packed


def seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main(excerpt, folder):
    dumps, cores = write_dumps(excerpt, folder), usable_cores()
    megabytes = dumps[0].stat().st_size / 1e6
    print(f"{megabytes:.0f} MB of XML on {cores} cores; our time includes storing and indexing")
    for dump in dumps:
        ours = seconds("spanlore", "kb", "build", dump, "--output", folder / f"kb-{dump.name}")
        options = ("--no-templates", "--json", "--links", "--quiet", "--processes", cores)
        output = folder / f"text-{dump.name}"
        theirs = seconds("wikiextractor.WikiExtractor", dump, *options, "--output", output)
        print(
            f"{dump.name:<21}spanlore {megabytes / ours:.1f} MB/s, wikiextractor "
            f"{megabytes / theirs:.1f} MB/s: {theirs / ours:.1f} times (target: 3 or more)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("excerpt", type=Path, help="a small .xml.bz2 dump of whole articles")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().excerpt, Path(scratch))
