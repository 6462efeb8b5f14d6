# SPDX-License-Identifier: GPL-2.0-only
"""A snowflake-serve on loopback, which misbehaves on request."""

import itertools
import threading
from contextlib import suppress
from copy import copy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

_firsts = itertools.count(1 << 20, 1 << 20)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.count = int(self.query["count"])
        self.server.requests.append(copy(self))
        self.server.behave(self)

    def give(self, layout="twitter", most=1 << 16):
        first, count = next(_firsts), min(self.count, most)
        self.server.given.append(range(first, first + count))
        self.say(200, f"{layout}\n{first} {count} 1\n")

    def say(self, status, text, missing=0):
        self.send_response(status)
        self.send_header("Content-Length", len(text) + missing)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())
        self.close_connection = missing > 0

    def log_message(self, *arguments):
        pass


class Mock(ThreadingHTTPServer):
    def __init__(self, behave=Handler.give, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behave, self.requests, self.given = behave, [], []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def counts(self):
        return [request.count for request in self.requests]
