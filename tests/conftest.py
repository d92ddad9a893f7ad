import os
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from support import encoders, open_toy, toy
from support.browser import chromium
from support.cli import Cli
from support.server import serving

import spanlore

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tiny networks only lose time to more threads.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    path = Path(os.environ.get("SPANLORE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("set SPANLORE_DATA to a folder with the real data sets")
    return path


@pytest.fixture(scope="session")
def starter():
    """The included model alone. `tests/runtime/test_included.py` adds its knowledge."""
    return spanlore.load(kb=None)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Gives a folder that `fill` fills once, for all the processes of this test run."""
    own = tmp_path_factory.getbasetemp()
    root = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (done := root / f"{name}.done").exists():
                fill(root / name)
                done.touch()
        return root / name

    return folder


@pytest.fixture(scope="session")
def encoder_folders(shared):
    return {name: shared(name, partial(encoders.build, name)) for name in encoders.FAMILIES}


@pytest.fixture(scope="session")
def encoder(encoder_folders):
    return encoder_folders["xlm-roberta"]


@pytest.fixture(scope="session")
def model(shared, encoder):
    """A trained toy model. Tests that change it work on a copy."""
    return shared("model", lambda folder: toy.train(folder, encoder, epochs=12))


@pytest.fixture(scope="session")
def open_world(shared):
    """The encoder, mentions and knowledge base that `open_model` is trained with."""
    return open_toy.World.at(shared("open-world", open_toy.write_world))


@pytest.fixture(scope="session")
def open_model(shared, open_world):
    """A trained toy model with the head `open-span`. Tests that change it work on a copy."""
    return shared("open-model", lambda folder: open_toy.train(folder, open_world))


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(capsys, monkeypatch):
    return Cli(capsys, monkeypatch)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Tests feed in lone surrogates, which xdist cannot send back as captured output."""
    report = yield
    report.sections = [
        (name, text.encode(errors="backslashreplace").decode()) for name, text in report.sections
    ]
    return report
