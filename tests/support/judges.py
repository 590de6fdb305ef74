"""A mock of an OpenAI-compatible server, on loopback."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    authorization: str
    headers: str

    @property
    def instructions(self) -> str:
        return str(self.body["messages"][0]["content"])

    @property
    def text(self) -> str:
        return str(self.body["messages"][-1]["content"])


@dataclass(frozen=True)
class Response:
    status: int
    body: object
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(content: str | None, finish_reason: str = "stop", **more: object) -> Response:
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message, **more}
    return Response(200, {"id": "mock", "object": "chat.completion", "choices": [choice]})


def refusal(status: int, message: str = "", code: str | None = None) -> Response:
    """The client may try again at once, so that no test has to wait."""
    error = {"error": {"message": message, "code": code}}
    return Response(status, error, {"Retry-After": "0.001"})


class MockJudge(ThreadingHTTPServer):
    """`reply` gives a response, or the text of one. It can be changed while the server runs."""

    request_queue_size = 256

    def __init__(self, reply: Callable[[Request], Response | str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.url = reply, f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: MockJudge

    def do_POST(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # The client has given up on it.
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Request(body, self.headers["Authorization"], str(self.headers))
            self.server.requests.append(request)
            given = self.server.reply(request)
            self._send(completion(given) if isinstance(given, str) else given)

    def log_message(self, *_: object) -> None:
        pass

    def _send(self, response: Response) -> None:
        is_page = isinstance(response.body, str)
        data = (str(response.body) if is_page else json.dumps(response.body)).encode()
        kind = "text/html" if is_page else "application/json"
        headers = {"Content-Type": kind, "Content-Length": str(len(data)), **response.headers}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
