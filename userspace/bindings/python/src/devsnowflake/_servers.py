# SPDX-License-Identifier: MIT
"""Asking snowflake-serve for ids."""

from __future__ import annotations

import errno
import re
import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from http.client import HTTPException
from typing import NamedTuple
from urllib.parse import SplitResult, urlencode, urlsplit

from ._connection import NoAnswer, Timer, connect, post
from ._layout import Layout

FETCH_MAX = 1 << 16
# There is room for a run for each id.
_ANSWER_MAX = 64 * FETCH_MAX
_RUN = re.compile("([0-9]{1,19}) ([0-9]{1,5}) ([0-9]{1,19})")

# The wall clock may be set back, and the monotonic one may stand still in a frozen machine.
Moment = tuple[float, float]


def now() -> Moment:
    return time.time(), time.monotonic()


def since(then: Moment) -> float:
    return max(abs(time.time() - then[0]), time.monotonic() - then[1])


class Answer(NamedTuple):
    layout: Layout
    runs: list[range]
    sent: Moment


class Question(NamedTuple):
    wanted: Layout | None
    most: int
    timer: Timer


class _Refusal(HTTPException):
    """Its arguments are a status other than 200, and the server's sentence."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


def _text(layout: Layout) -> str:
    return " ".join(f"{key}={value:d}" for key, value in asdict(layout).items())


def parse_answer(text: str, wanted: Layout | None, most: int) -> tuple[Layout, list[range]]:
    garbled = ValueError("its answer is not a layout and runs of ids")
    lines = text.split("\n")
    if len(lines) < 3 or lines[-1]:
        raise garbled
    try:
        layout = Layout.parse(lines[0])
    except ValueError:
        raise garbled from None
    if wanted and layout != wanted:
        raise ValueError(f"its ids have {_text(layout)}, not {_text(wanted)}")
    runs, last = [], -1
    for line in lines[1:-1]:
        match = _RUN.fullmatch(line)
        if not match:
            raise garbled
        first, count, step = map(int, match.groups())
        end = first + (count - 1) * step
        if first <= last or not 1 <= count <= most or step < 1 or end >= 1 << 63:
            raise garbled
        runs.append(range(first, end + 1, step))
        last, most = end, most - count
    return layout, runs


def _parse_url(text: str) -> SplitResult:
    with suppress(ValueError):
        url = urlsplit(text.strip().rstrip("/"))
        plain = re.fullmatch("[!-~]+", text.strip()) and not re.search("[@?#]", text)
        if plain and url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url
    # The text is left out, since it may hold a secret.
    raise ValueError("each url must be http[s]://HOST[:PORT][/PATH]")


class Servers:
    """It stays with one server until that fails."""

    def __init__(
        self, url: str | Iterable[str], token: str | None, max_age: float, timeout: float
    ) -> None:
        self.urls = [_parse_url(text) for text in ([url] if isinstance(url, str) else url)]
        self.max_age, self.timeout = max_age, timeout
        self._token = (token or "").strip()
        self._current = self._disconnections = 0
        self._tls: ssl.SSLContext | None = None
        # A request takes the connection out, so no two can ever share it.
        self._kept: deque[tuple[SplitResult, socket.socket]] = deque()
        if not self.urls:
            raise ValueError("url is an empty list")
        if not re.fullmatch("[!-~]*", self._token):
            raise ValueError("token must be one word of printable ASCII")
        if not 0 < max_age < float("inf"):
            raise ValueError(f"max_age must be a positive number of seconds, not {max_age}")
        if not 0 < timeout <= 3600:
            raise ValueError(f"timeout must be above 0 and at most 3600 seconds, not {timeout}")

    def fetch(self, question: Question) -> Answer:
        """Return at least one id. Each server has two tries."""
        count, first = len(self.urls), self._current
        turns = deque((first + offset) % count for offset in range(count))
        causes: dict[int, str] = {}
        wrong_layout = True
        while turns and not question.timer.closed.done():
            self._current = index = turns.popleft()
            try:
                return self._ask(self.urls[index], question)
            except (OSError, HTTPException, ValueError) as error:
                if index in causes:
                    wrong_layout &= isinstance(error, _Refusal) and error.args[0] == 409
                else:
                    turns.insert(len(turns) if isinstance(error, NoAnswer) else 0, index)
                causes[index] = f"{self.urls[index].geturl()}: {self._printable(str(error))}"
        self._current = first
        code = errno.EPROTO if wrong_layout else errno.EHOSTUNREACH
        raise OSError(code, "no server gave ids: " + "; ".join(causes.values()))

    def disconnect(self) -> None:
        self._disconnections += 1
        with suppress(IndexError):
            while True:
                self._kept.pop()[1].close()

    def _printable(self, cause: str) -> str:
        cause = cause.replace(self._token, "[token]") if self._token else cause
        return re.sub("[^!-~]+", " ", cause[:700]).strip()

    def _connection(self, url: SplitResult, timer: Timer) -> socket.socket:
        with suppress(IndexError):
            kept_url, connection = self._kept.pop()
            if kept_url == url:
                return connection
            connection.close()
        if url.scheme == "http":
            return connect(url, None, timer)
        self._tls = self._tls or ssl.create_default_context()
        return connect(url, self._tls, timer)

    def _ask(self, url: SplitResult, question: Question) -> Answer:
        wanted, count, timer = question
        query = urlencode({"count": count, **({"layout": _text(wanted)} if wanted else {})})
        headers = [f"Host: {url.netloc}"]
        if self._token:
            headers.append(f"Authorization: Bearer {self._token}")
        timer.restart()
        disconnections, keep = self._disconnections, False
        connection, sent = self._connection(url, timer), now()
        try:
            with post(connection, f"{url.path}/v1/runs?{query}", headers, timer) as response:
                text = response.read(_ANSWER_MAX + 1).decode("ascii", "replace")
            if response.status != 200:
                raise _Refusal(response.status, text)
            if len(text) > _ANSWER_MAX:
                raise HTTPException("its answer is too long")
            if response.length:
                raise HTTPException("its answer is not whole")
            answer = Answer(*parse_answer(text, wanted, count), sent)
            keep = not response.will_close and disconnections == self._disconnections
        finally:
            if keep:
                self._kept.append((url, connection))
            else:
                connection.close()
        if since(sent) > self.max_age:
            raise HTTPException("its answer took longer than max_age")
        return answer
