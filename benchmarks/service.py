"""The service under load on loopback, beside `spanlore tag` on a file of the same sentences.

python benchmarks/service.py DATA/multiconer2/en_train.conll
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

import spanlore

SENTENCES, ROUNDS, CLIENTS = 1500, 3, 32
OVERLOAD, OVERLOAD_SECONDS, CONNECTIONS = 10, 30, 900
COMMAND = [sys.executable, "-m", "spanlore"]


def file_rate(texts, options):
    """Without the time to start, which a file of one sentence gives."""

    def seconds(lines):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "in.txt")).write_text("\n".join(lines), encoding="utf-8")
            started = time.perf_counter()
            tag = [*COMMAND, "tag", "--input", path, "--output", Path(folder, "out.jsonl")]
            subprocess.run([*tag, *options], check=True)
            return time.perf_counter() - started

    return len(texts) / (seconds(texts) - seconds(texts[:1]))


async def ask(connection, text):
    """A bare client, since it shares the cores with the server."""
    reader, writer = connection
    body, started = json.dumps({"texts": [text]}).encode(), time.perf_counter()
    head = "POST /v1/tag HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    answer = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
    return int(answer[9:12]), time.perf_counter() - started


async def steady(port, texts):
    """Sentences a second, p50 and p99, where each client waits for its answer."""
    rest, answers, started = iter(texts), [], time.perf_counter()

    async def client():
        connection = await asyncio.open_connection("127.0.0.1", port)
        answers.extend([await ask(connection, text) for text in rest])
        connection[1].close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    assert {status for status, _ in answers} == {200}
    return len(texts) / (time.perf_counter() - started), *percentiles(answers)


async def overload(port, texts, rate, server):
    """Requests fall due at a fixed rate, whatever the answers."""
    numbers, answers, memory, started = itertools.count(), [], [], time.perf_counter()

    async def client():
        connection = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < started + OVERLOAD_SECONDS:
            number = next(numbers)
            await asyncio.sleep(started + number / rate - time.perf_counter())
            answers.append(await ask(connection, texts[number % len(texts)]))
        connection[1].close()

    async def watch():
        for _ in range(OVERLOAD_SECONDS // 5):
            await asyncio.sleep(5)
            memory.append(round(server.memory_info().rss / 1e6))

    await asyncio.gather(watch(), *(client() for _ in range(CONNECTIONS)))
    seconds = time.perf_counter() - started
    print(f"overload: {rate:.0f} requests/s due, {len(answers) / seconds:.0f} sent; MB {memory}")
    for status, count in sorted(Counter(status for status, _ in answers).items()):
        p50, p99 = percentiles([each for each in answers if each[0] == status])
        print(f"  {status}: {count / seconds:.0f} a second, p50 {p50:.0f} ms, p99 {p99:.0f} ms")


def percentiles(answers):
    cuts = statistics.quantiles([1000 * seconds for _, seconds in answers], n=100)
    return cuts[49], cuts[98]


def measure(path, options, *, overloads=True):
    """Each round has texts of its own, since the service remembers those that it has seen."""
    distinct = list(dict.fromkeys(each.text for each in spanlore.read(path)))
    random.Random(1).shuffle(distinct)
    *parts, last = (distinct[at * SENTENCES : (at + 1) * SENTENCES] for at in range(ROUNDS + 1))
    serve = [*COMMAND, "serve", "--port", "0", *options]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            rounds = [(file_rate(own, options), *asyncio.run(steady(port, own))) for own in parts]
            of_file, rate, p50, p99 = map(statistics.median, zip(*rounds, strict=True))
            print(f"tag on a file: {of_file:.0f} sentences/s")
            print(f"service: {rate:.0f}, {rate / of_file:.0%}; p50 {p50:.0f} ms, p99 {p99:.0f} ms")
            if overloads:
                others, process = distinct[(ROUNDS + 1) * SENTENCES :], psutil.Process(server.pid)
                asyncio.run(overload(port, others, OVERLOAD * rate, process))
                rate, p50, p99 = asyncio.run(steady(port, last))
                print(f"afterwards: {rate:.0f}; p50 {p50:.0f} ms, p99 {p99:.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a labelled file, for its texts")
    arguments, further = parser.parse_known_args()
    measure(arguments.file, further)
