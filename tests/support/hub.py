"""A model hub on loopback, with one model, which stalls where it is told to."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal

NAME = "somebody/tiny"
_COMMIT = "1" * 40


class Hub(ThreadingHTTPServer):
    """It stalls before it answers at all, or halfway through the weights, until `go_on` is set."""

    def __init__(self, model: Path, stalls: Literal["at once", "halfway"]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {path.name: path.read_bytes() for path in model.iterdir()}
        self.stalls, self.go_on = stalls, threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"


@contextmanager
def serving(model: Path, stalls: Literal["at once", "halfway"]) -> Iterator[Hub]:
    with Hub(model, stalls) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.05]).start()
        try:
            yield hub
        finally:
            hub.go_on.set()
            hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Hub

    def do_HEAD(self) -> None:
        self._begin()

    def do_GET(self) -> None:
        with suppress(ConnectionError):
            body = self._begin()
            self.wfile.write(body[: len(body) // 2])
            if self.path.endswith(".safetensors"):
                self.server.go_on.wait()
            self.wfile.write(body[len(body) // 2 :])

    def _begin(self) -> bytes:
        if self.server.stalls == "at once":
            self.server.go_on.wait()
        body = self._body()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", _digest(body))
        self.send_header("X-Repo-Commit", _COMMIT)
        self.end_headers()
        return body

    def _body(self) -> bytes:
        files = self.server.files
        if "/resolve/" in self.path:
            return files[self.path.rpartition("/")[2]]
        if "/tree/" in self.path:
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": _digest(data)}
                for name, data in files.items()
            ]
            return json.dumps(entries).encode()
        return json.dumps({"id": NAME, "sha": _COMMIT}).encode()

    def log_message(self, *_: object) -> None:
        """Nothing is printed."""


def _digest(data: bytes) -> str:
    return hashlib.sha1(data).hexdigest()
