"""Running a command many times, killed each time at another moment.

The runs are forked from a process that has already run the command, so no kill falls in an import.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

from spanlore.cli.app import main

KILLS = int(os.environ.get("SPANLORE_KILLS", "5"))


def killed_runs(start, *arguments):
    """Run in copies of the folder `start`: one unbroken run's folder, and the killed ones'."""
    folders = [shutil.copytree(start, f"{start}-{number}") for number in range(KILLS + 2)]
    plan = json.dumps([list(map(str, arguments)), *folders])
    subprocess.run([sys.executable, "-P", __file__, plan], check=True, timeout=60 * KILLS)
    return Path(folders[0]), list(map(Path, folders[2:]))


def _run(folder, arguments):
    try:
        with chdir(folder):
            main(arguments)
    except SystemExit as stop:
        return stop.code


def _fork(folder, arguments):
    # A child that tidied up on leaving would wait for threads that were not forked.
    return os.fork() or os._exit(_run(folder, arguments))


def _run_all(arguments, unbroken, timed, *killed):
    assert _run(unbroken, arguments) == 0
    started = time.monotonic()
    assert os.waitpid(_fork(timed, arguments), 0)[1] == 0
    seconds, chance = time.monotonic() - started, random.Random(0)
    for number, folder in enumerate(killed):
        child = _fork(folder, arguments)
        time.sleep(seconds * (number + chance.random()) / KILLS)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


if __name__ == "__main__":
    _run_all(*json.loads(sys.argv[1]))
