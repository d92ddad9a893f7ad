"""A file server on loopback that can be told to misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, dict(self.headers)))
        faults = server.faults.get(self.path)
        fault = faults.pop(0) if faults else None
        body = server.files.get(self.path)
        if isinstance(fault, tuple):
            return self.answer(*fault)
        if body is None:
            return self.answer(404, {})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start and start >= len(body):
            return self.answer(416, {"Content-Range": f"bytes */{len(body)}"})
        if not start or fault == "no ranges":
            return self.answer(200, {}, body, cut=fault == "cut")
        return self.answer(206, {}, body[start:], cut=fault == "cut")

    do_HEAD = do_GET

    def answer(self, status, headers, body=b"", cut=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """`files` maps paths to bytes, and `faults` maps them to what goes wrong at each request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.faults, server.requests = {}, {}, []
    server.url = f"http://127.0.0.1:{server.server_port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
        thread.join()
