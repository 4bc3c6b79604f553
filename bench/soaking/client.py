"""One kept-alive connection to a server on loopback."""

import http.client
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bench.soaking.ledger import Fault

PATIENCE = 60  # Seconds without an answer that count as none.


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    is_whole: bool = True

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise Fault("wrong answer", f"{self} is not JSON") from error

    def expect(self, *statuses: int, check: str = "wrong answer") -> "Answer":
        if self.status not in statuses:
            raise Fault(check, f"expected {statuses[0]}, but got {self}")
        return self

    def __str__(self) -> str:
        return f"{self.status} {self.body[:200]!r} with the id {self.headers['X-Request-Id']}"


class Client:
    def __init__(self, port: int, patience: float = PATIENCE) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, patience)

    def close(self) -> None:
        self._connection.close()

    def ask(self, request: Request) -> Answer:
        try:
            self._send(request)
            response = self._connection.getresponse()
            try:
                return Answer(response.status, response.headers, response.read())
            except http.client.IncompleteRead as cut:
                self.close()
                return Answer(response.status, response.headers, cut.partial, is_whole=False)
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise Fault("unanswered", f"{request.method} {request.target}: {error!r}") from error

    def get(self, target: str) -> Answer:
        return self.ask(Request("GET", target))

    def hang_up_after(self, request: Request) -> None:
        with suppress(OSError):
            self._send(request)
        self.close()

    def _send(self, request: Request) -> None:
        with suppress(BrokenPipeError, ConnectionResetError):  # A refusal may come before the body is sent.
            self._connection.request(request.method, request.target, request.body, request.headers)
