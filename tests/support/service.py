"""`spanlore serve` in a process of its own, on a free port of loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse

JSON = {"Content-Type": "application/json"}


@dataclass
class Answer:
    status: int
    headers: object
    text: str

    @classmethod
    def of(cls, response):
        return cls(response.status, response.headers, response.read().decode())

    @classmethod
    def from_socket(cls, connection):
        with closing(HTTPResponse(connection)) as response:
            response.begin()
            return cls.of(response)

    @property
    def json(self):
        return json.loads(self.text)


@dataclass
class Running:
    process: subprocess.Popen
    url: str

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def ask(self, path, body=None, headers=JSON):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            return Answer.of(connection.getresponse())

    def tag(self, *texts, **options):
        answer = self.ask("/v1/tag", json.dumps({"texts": texts, **options}))
        assert answer.status == 200, answer.text
        return answer.json["documents"]

    def begin(self, header):
        """A request to tag whose body is still to be sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        head = f"POST /v1/tag HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n{header}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        return connection

    def stop(self):
        """All that it has logged."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]


@contextmanager
def service(*arguments, prelude="", **environment):
    code = f"{prelude}\nfrom spanlore.cli.app import main\nmain()"
    command = [sys.executable, "-c", code, "serve", "--port", "0", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **streams) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line + process.stdout.read()
            yield Running(process, line.split()[-1])
        finally:
            process.kill()
