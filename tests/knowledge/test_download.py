"""`kb download` against a server on loopback with each of Wikimedia's layouts."""

import bz2
import hashlib
import json

import pytest
from support.knowledge import dump, page

DUMP = bz2.compress(dump(page("Orn", "Orn is a lake.")).encode())
SHA1, SHA256 = hashlib.sha1(DUMP).hexdigest(), hashlib.sha256(DUMP).hexdigest()
NAME = "simplewiki-20260101-pages-articles-multistream.xml.bz2"
PATH = f"/simplewiki/20260101/{NAME}"


def listing(*names):
    return "".join(f'<a href="{name}/">{name}/</a>\n' for name in ("..", *names)).encode()


def status(state):
    index = NAME.replace(".xml", "-index.txt")
    files = {name: {"size": len(DUMP), "sha1": SHA1} for name in (NAME, index)}
    return json.dumps({"jobs": {"articlesmultistreamdump": {"status": state, "files": files}}})


@pytest.fixture
def download(cli, server, tmp_path):
    server.files |= {
        "/simplewiki/": listing("20260101", "20260120", "latest"),
        "/simplewiki/20260101/dumpstatus.json": status("done").encode(),
        "/simplewiki/20260120/dumpstatus.json": status("in-progress").encode(),
        PATH: DUMP,
    }
    where = ("--mirror", server.url, "--output", tmp_path / "dumps")
    return lambda *more, lang="simple": cli("kb", "download", lang, *where, *more)


def test_the_latest_complete_dump_is_fetched_once_and_builds(download, cli, server, tmp_path):
    assert download().out == download().out == f"{tmp_path / 'dumps' / NAME}\n"
    assert [path for path, _ in server.requests].count(PATH) == 1
    assert all(h["User-Agent"].startswith("Spanlore/") for _, h in server.requests)
    assert "entries: 1" in cli("kb", "build", tmp_path / "dumps", "--output", tmp_path / "kb").out


def test_the_size_is_said_first(download, tmp_path):
    assert f"{len(DUMP)} bytes" in download("--dry-run").err
    assert not (tmp_path / "dumps").exists()


def test_a_mirror_without_a_status_has_sums(download, server):
    del server.files["/simplewiki/20260101/dumpstatus.json"]
    server.files["/simplewiki/20260101/simplewiki-20260101-sha1sums.txt"] = (
        f"{SHA1}  {NAME}\n".encode()
    )
    assert download().out.endswith(f"{NAME}\n")


def test_a_newer_content_export_goes_first(download, server, tmp_path):
    home = "/other/mediawiki_content_current/simplewiki"
    parts = [f"simplewiki-2026-02-01-p{pages}.xml.bz2" for pages in ("1p9", "10p19")]
    sums = "".join(f"{SHA256}  {name}\n" for name in (*parts, "../outside.xml.bz2"))
    server.files[f"{home}/"] = listing("2026-02-01", "2026-03-01")
    server.files[f"{home}/2026-02-01/xml/bzip2/SHA256SUMS"] = sums.encode()
    server.files |= {f"{home}/2026-02-01/xml/bzip2/{name}": DUMP for name in parts}
    assert f"{2 * len(DUMP)} bytes" in download().err
    assert {path.name for path in tmp_path.rglob("*.bz2")} == set(parts)


def test_it_waits_when_asked_and_resumes(download, server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    server.faults[PATH] = [(429, {"Retry-After": "7"}), "cut"]
    assert download().status == 0
    assert waits[0] == 7
    assert server.requests[-1][1]["Range"] == f"bytes={len(DUMP) // 2}-"
    assert (tmp_path / "dumps" / NAME).read_bytes() == DUMP


def test_a_wrong_checksum_leaves_no_file(download, server, tmp_path):
    server.files[PATH] = DUMP[::-1]
    assert "checksum" in download().error
    assert list((tmp_path / "dumps").iterdir()) == []


def test_an_unknown_wikipedia_is_named(download):
    assert "no complete dump of xxwiki" in download(lang="xx").error
    assert "names no Wikipedia" in download(lang="../en").error
