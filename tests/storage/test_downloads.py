import pytest

from spanlore import SpanloreError
from spanlore.storage.downloads import download

BODY = bytes(range(256)) * 40


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("spanlore.storage.downloads.time.sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def fetch(server, tmp_path, waits):
    def run(*faults):
        server.files["/a"], server.faults["/a"] = BODY, list(faults)
        download(f"{server.url}/a", tmp_path / "a")
        return (tmp_path / "a").read_bytes()

    return run


def test_a_broken_transfer_goes_on_where_it_stopped(fetch, server):
    assert fetch("cut", "cut") == BODY
    assert [headers.get("Range") for _, headers in server.requests] == [
        None,
        "bytes=5120-",
        "bytes=7680-",
    ]
    assert server.requests[0][1]["User-Agent"].startswith("Spanlore/")


def test_a_server_that_knows_no_ranges_starts_again(fetch):
    assert fetch("cut", "no ranges") == BODY


@pytest.mark.parametrize("part", [BODY, BODY + b"more"], ids=["whole", "too long"])
def test_a_part_that_leaves_nothing_to_fetch(fetch, tmp_path, part):
    (tmp_path / "a.part").write_bytes(part)
    assert fetch() == BODY


def test_a_busy_server_is_given_the_time_it_asks_for(fetch, waits):
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    assert fetch((429, {"Retry-After": 7}), (503, {"Retry-After": past}), (429, {})) == BODY
    assert waits == [7, 0, 8]


@pytest.mark.parametrize("faults", [[(404, {})], ["cut"] * 5, [(429, {"Retry-After": 86400})]])
def test_a_failed_download_leaves_no_file(fetch, tmp_path, faults):
    with pytest.raises(SpanloreError, match="Cannot download"):
        fetch(*faults)
    assert not (tmp_path / "a").exists()
