# SPDX-License-Identifier: GPL-2.0-only
"""What a case is written with."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable
from urllib.parse import quote

from mock_server import Answer, Mock, Request

LANGUAGES = "python", "go", "java", "node"
# What each language calls each error.
ERRORS = {
    "no server": ("OSError:EHOSTUNREACH", "error", "OTHER", "EHOSTUNREACH"),
    "layout": ("OSError:EPROTO", "ErrLayout", "WRONG_LAYOUT", "EPROTO"),
    "closed": ("OSError:EBADF", "ErrClosed", "IllegalStateException", "EBADF"),
    "ended": ("CancelledError", "Canceled", "INTERRUPTED", "AbortError"),
}
# No wait that should end takes so long, even on a busy machine.
PATIENCE_MS = 60_000

Case = Callable[["Trial"], None]
CASES: list[tuple[Case, tuple[str, ...]]] = []


def only(*languages: str) -> Callable[[Case], None]:
    return lambda function: CASES.append((function, languages))


case = only(*LANGUAGES)


def same(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got!r:.500}, wanted {wanted!r:.500}"


def contains(text: str, *parts: str) -> None:
    for part in parts:
        assert part in text, f"{text!r} lacks {part!r}"


def until(condition: Callable[[], object], seconds: float = PATIENCE_MS / 2000) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


class Trial:
    """One language's probe. Its client's clocks move only when a case moves them."""

    def __init__(self, language: str, command: list[str]) -> None:
        self.language, self.command = language, command
        self.probe = subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1)
        self.wall = self.monotonic = 1_000_000
        self.step(0)

    def ask(self, line: str) -> str:
        print(line, file=self.probe.stdin)
        answer = self.probe.stdout.readline()
        assert answer, "the probe has ended"
        return answer.rstrip("\n")

    def remote(self, urls: list[str], **options: object) -> str:
        pairs = [*options.items(), *(("url", url) for url in urls)]
        return self.ask(" ".join(["remote", *(f"{key}={quote(str(text))}" for key, text in pairs)]))

    def use(self, *servers: Mock | str, **options: object) -> None:
        """Start a new client. Its longest age is the default of 1,000 ms, unless given."""
        urls = [getattr(server, "url", server) for server in servers]
        options = {"clocks": "clocks", "timeout_ms": PATIENCE_MS, **options}
        same(self.remote(urls, **options), "remote")

    def serve(self, answer: Answer = Request.give, **options: object) -> Mock:
        self.use(server := Mock(answer), **options)
        return server

    def prefetched(self) -> tuple[Mock, int]:
        """Return a new client's server, and the first id of a batch of 800, which it has drawn."""
        server = self.serve()
        self.ids("batch 100")
        (last,) = self.ids()
        same(server.counts, [100, 800])
        return server, last

    def step(self, wall: int = 0, monotonic: int = 0) -> None:
        self.wall += wall
        self.monotonic += monotonic
        os.symlink(f"{self.wall} {self.monotonic}", "clocks.new")
        os.replace("clocks.new", "clocks")

    def takes(self, ms: int, answer: Answer = Request.give) -> Answer:
        return lambda request: self.step(ms) or answer(request)

    def ids(self, command: str = "ids 1") -> list[int]:
        return [int(word) for word in self.ask(command).split()]

    def waits(self, draws: int, pause_ms: int = 0) -> int:
        """Let each fetch end before the next draw. Return how many draws found no id ready."""
        waits = 0
        for _ in range(draws):
            self.step(pause_ms, pause_ms)
            waits += Mock.issued < self.ids()[0]
            self.settle()
        return waits

    def settle(self) -> None:
        same(self.ask("settle"), "settled")

    def fails(self, *parts: str, error: str = "no server", command: str = "ids 1") -> str:
        answer = self.ask(command)
        same(answer.split()[0], ERRORS[error][LANGUAGES.index(self.language)])
        contains(answer, *parts)
        return answer
