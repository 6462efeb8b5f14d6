# SPDX-License-Identifier: GPL-2.0-only
"""A snowflake-serve on loopback, which misbehaves on request."""

from __future__ import annotations

import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

STEP = 2
_RUN_MAX = 70
_HEAD = b"HTTP/1.1 200 OK\r\n\r\n"


class Request(BaseHTTPRequestHandler):
    """Its methods from give() on are the ways in which a server can answer."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mock

    def handle(self) -> None:
        self.server.open.add(self)
        with suppress(OSError):
            if self.server.greetings:
                self.server.greetings.pop(0)(self)
            super().handle()
        self.server.open.remove(self)

    def log_message(self, *arguments: object) -> None:
        pass

    def do_POST(self) -> None:
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.count = int(self.query["count"])
        self.server.requests.append(copy(self))
        self.server.gate.wait()
        (self.server.script.pop(0) if self.server.script else self.server.answer)(self)

    def give(self, most: int = 1 << 16, layout: str = "") -> None:
        text = (layout or self.query.get("layout", "twitter")) + "\n"
        with Mock.lock:
            first = Mock.issued + STEP
            Mock.issued += STEP * min(self.count, most)
            ids = range(first, Mock.issued + STEP, STEP)
            self.server.given += ids
        for at in range(0, len(ids), _RUN_MAX):
            text += f"{ids[at]} {min(len(ids) - at, _RUN_MAX)} {STEP}\n"
        self.say(200, text)

    def say(self, status: int, text: str, missing: int = 0) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(text) + missing))
        self.send_header("Keep-Alive", "timeout=600")
        self.send_header("Location", "/elsewhere?count=1")
        self.send_header("WWW-Authenticate", "Bearer")
        self.end_headers()
        self.wfile.write(text.encode("latin-1"))
        self.close_connection = missing > 0

    def hang_up(self) -> None:
        self.close_connection = True

    def hang(self) -> None:
        self.rfile.read()

    def pour(self, size: int = 1, pause: float = 0.02, head: bytes = _HEAD) -> None:
        self.wfile.write(head)
        while self.wfile.write(b"H" * size):
            time.sleep(pause)


Answer = Callable[[Request], object]


def says(status: int, text: str, missing: int = 0) -> Answer:
    return lambda request: request.say(status, text, missing)


def gives(most: int, layout: str = "") -> Answer:
    return lambda request: request.give(most, layout)


class Mock(ThreadingTCPServer):
    """While its gate is set, it uses up its script, and then always gives the same answer."""

    daemon_threads = True
    lock = threading.Lock()
    issued = 1 << 20  # the last id of any mock

    def __init__(self, answer: Answer, certificate: str = "", host: str = "127.0.0.1") -> None:
        super().__init__((host, 0), Request)
        self.answer = answer
        self.script: list[Answer] = []
        self.greetings: list[Answer] = []  # for new connections, before any handshake
        self.open: set[Request] = set()
        self.requests: list[Request] = []
        self.given: list[int] = []
        self.gate = threading.Event()
        self.gate.set()
        self.url = f"{'https' if certificate else 'http'}://{host}:{self.server_address[1]}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(f"{certificate}.pem", f"{certificate}.key")
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[None], daemon=True).start()

    @property
    def counts(self) -> list[int]:
        return [request.count for request in self.requests]

    @property
    def connections(self) -> int:
        return len({request.client_address for request in self.requests})
