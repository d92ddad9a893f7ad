import asyncio
import json
import os
import socket
import time

import pytest
from support.knowledge import base_of
from support.service import JSON, Answer, service

from spanlore import Document
from spanlore.serving.batcher import Batcher

BODY = json.dumps({"texts": ["flights to lisbon"]}).encode()


def until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never came to that")


def half_sent(served):
    connection = served.begin(f"Content-Length: {len(BODY)}")
    connection.sendall(BODY[:5])
    until(lambda: "spanlore_queued_requests 1.0" in served.ask("/metrics").text)
    return connection


def test_a_full_queue_refuses_and_recovers():
    with service("--queue", 1) as served, half_sent(served) as connection:
        refusal = served.ask("/v1/tag", BODY)
        assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
        assert served.ask("/health").status == 200
        connection.close()
        until(lambda: served.ask("/v1/tag", BODY).status == 200)


def test_a_body_that_never_comes_gives_up_its_place():
    prelude = "from spanlore.serving import gate; gate.BODY_SECONDS = 0.5"
    with service("--queue", 1, prelude=prelude) as served:
        with served.begin("Content-Length: 9") as connection:
            assert Answer.from_socket(connection).status == 408
        assert served.tag("a")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_sigterm_lets_a_running_request_finish():
    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", served.port)) != 0

    with service() as served, half_sent(served) as connection:
        served.process.terminate()
        until(is_closed)
        connection.sendall(BODY[5:])
        assert Answer.from_socket(connection).json["documents"][0]["entities"]
        assert served.process.communicate(timeout=60)[0] == ""


def test_a_token_guards_all_but_the_page_and_the_probes():
    with service(SPANLORE_TOKEN="sesame") as served:
        for header in ({}, {"Authorization": "Bearer é"}, {"Authorization": "Basic sesame"}):
            assert served.ask("/v1/tag", BODY, JSON | header).status == 401
        assert [served.ask(path).status for path in ("/v1/info", "/metrics")] == [401, 401]
        assert served.ask("/v1/tag", BODY, JSON | {"Authorization": "Bearer sesame"}).status == 200
        assert {served.ask(path).status for path in ("/", "/health", "/ready")} == {200}
        assert "securitySchemes" in served.ask("/openapi.json").json["components"]


def test_no_text_reaches_the_log_even_in_a_failure():
    prelude = "import spanlore; spanlore.Recognizer._tag_batch = lambda _, own, q: int(own[0].text)"
    with service(prelude=prelude) as served:
        assert served.ask("/v1/tag", json.dumps({"texts": ["my secret"]})).status == 500
        assert served.ask("/v1/tag?my-secret", json.dumps({"texts": "my secret"})).status == 422
        log = served.stop()
    assert "ValueError" in log
    assert "secret" not in log


def test_it_is_not_ready_while_its_knowledge_base_is_damaged(tmp_path):
    base = base_of(tmp_path / "kb", {"title": "Skyr"})
    (manifest,) = base.path.glob("*.json")
    whole = manifest.read_bytes()
    with service("--kb", base.path) as served:
        manifest.write_text("{")
        assert served.ask("/ready").status == served.ask("/v1/tag", BODY).status == 503
        manifest.write_bytes(whole)
        assert served.ask("/ready").status == served.ask("/v1/tag", BODY).status == 200


def test_mistakes_at_the_start_get_one_line(cli):
    assert "token is empty" in cli("serve", "--token", " ").error
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --host or --port" in cli("serve", "--port", taken.getsockname()[1]).error


class Echo:
    def __init__(self):
        self.seen = []

    def _tag_batch(self, documents, query):
        self.seen += [document.text for document in documents]
        return documents


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_small_request_passes_a_large_one_which_ends_if_its_client_goes(gives_up):
    batcher, echo = Batcher(), Echo()

    async def is_given_up():
        return gives_up

    async def both():
        requests = (["large"] * 1000, ["small"])
        return await asyncio.gather(*(batcher.tag(echo, each, is_given_up) for each in requests))

    large, small = asyncio.run(both())
    assert small == [Document("small")]
    assert echo.seen.index("small") < 100
    assert len(large) < 100 if gives_up else len(large) == 1000
