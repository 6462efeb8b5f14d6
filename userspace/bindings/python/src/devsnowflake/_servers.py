# SPDX-License-Identifier: MIT
"""Asking snowflake-serve for ids."""

from __future__ import annotations

# A fetch must import nothing: a fork meanwhile would leave the module locked in the child.
import encodings.idna  # noqa: F401
import errno
import re
import socket
import ssl
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Thread
from typing import Any, NamedTuple, TypeVar
from urllib.parse import SplitResult, urlencode, urlsplit

from ._layout import Layout

FETCH_MAX = 1 << 16
TIMEOUT = 2.0
# There is room for a run for each id.
_ANSWER_MAX = 64 * FETCH_MAX
_RUN = re.compile("([0-9]{1,19}) ([0-9]{1,5}) ([0-9]{1,19})")
_T = TypeVar("_T")

# The wall clock may be set back, and the monotonic one may stand still in a frozen machine.
Moment = tuple[float, float]


def now() -> Moment:
    return time.time(), time.monotonic()


def since(then: Moment) -> float:
    return max(abs(time.time() - then[0]), time.monotonic() - then[1])


def in_background(future: Future[_T], function: Callable[[], _T]) -> None:
    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    # It has many waiters, and none of them may cancel it.
    future.set_running_or_notify_cancel()
    # The program's exit waits for it. A daemon thread that wakes during the exit can crash it.
    Thread(target=run, name="devsnowflake", daemon=False).start()


class Answer(NamedTuple):
    layout: Layout
    runs: list[range]
    sent: Moment


class Question(NamedTuple):
    wanted: Layout | None
    most: int
    closed: Future[Any]  # Once it is done, nobody needs the answer.


class _Refusal(HTTPException):
    """Its arguments are a status other than 200, and the server's sentence."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


class _Late(HTTPException):
    """The ids were too old when they arrived."""


def closed_error() -> OSError:
    return OSError(errno.EBADF, "the client was closed")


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

    def __init__(self, url: str | Iterable[str], token: str | None, max_age: float) -> None:
        self.urls = [_parse_url(text) for text in ([url] if isinstance(url, str) else url)]
        self.max_age = max_age
        self._token = (token or "").strip()
        self._current = self._disconnections = 0
        self._tls: ssl.SSLContext | None = None
        # A request takes the connection out, so no two can ever share it.
        self._kept: deque[tuple[SplitResult, HTTPConnection]] = deque()
        if not self.urls:
            raise ValueError("url is an empty list")
        if not re.fullmatch("[!-~]*", self._token):
            raise ValueError("token must be one word of printable ASCII")
        if not 0 < max_age < float("inf"):
            raise ValueError(f"max_age must be a positive number of seconds, not {max_age}")

    def fetch(self, question: Question) -> Answer:
        """Return at least one id."""
        causes, wrong_layout = [], True
        for _ in self.urls:
            url = self.urls[self._current]
            try:
                return self._try(url, question)
            except (OSError, HTTPException, ValueError) as error:
                if question.closed.done():
                    raise closed_error() from None
                wrong_layout &= isinstance(error, _Refusal) and error.args[0] == 409
                causes.append(f"{url.geturl()}: {self._printable(str(error))}")
                self._current = (self._current + 1) % len(self.urls)
        code = errno.EPROTO if wrong_layout else errno.EHOSTUNREACH
        raise OSError(code, "no server gave ids: " + "; ".join(causes))

    def disconnect(self) -> None:
        self._disconnections += 1
        with suppress(IndexError):
            while True:
                self._kept.pop()[1].close()

    def _printable(self, cause: str) -> str:
        cause = cause.replace(self._token, "[token]") if self._token else cause
        return re.sub("[^!-~]+", " ", cause[:700]).strip()

    def _try(self, url: SplitResult, question: Question) -> Answer:
        """Give one server its time. Ask again if the fault may not be the server's."""
        start, deadline, reused = now(), time.monotonic() + TIMEOUT, bool(self._kept)
        try:
            return self._ask(url, question, deadline)
        except (OSError, HTTPException, ValueError) as error:
            # The time may have gone into connecting, or the server closed an idle connection.
            excused = isinstance(error, _Late) or reused and isinstance(error, OSError)
            if since(start) > TIMEOUT * 1.25:  # This process was frozen.
                deadline = time.monotonic() + TIMEOUT
            elif not excused or time.monotonic() >= deadline:
                raise
        return self._ask(url, question, deadline)

    def _connection(self, url: SplitResult) -> HTTPConnection:
        with suppress(IndexError):
            kept_url, connection = self._kept.pop()
            if kept_url == url:
                return connection
            connection.close()
        if url.scheme == "https":
            self._tls = self._tls or ssl.create_default_context()
            return HTTPSConnection(url.netloc, timeout=2 * TIMEOUT, context=self._tls)
        return HTTPConnection(url.netloc, timeout=2 * TIMEOUT)

    def _ask(self, url: SplitResult, question: Question, deadline: float) -> Answer:
        wanted, count, closed = question
        if closed.done():
            raise closed_error()
        query = urlencode({"count": count, **({"layout": _text(wanted)} if wanted else {})})
        connection, sent, disconnections = self._connection(url), now(), self._disconnections
        # A socket's timeout bounds neither the lookup of a name nor an answer that trickles.
        request: Future[str] = Future()
        in_background(request, lambda: self._post(connection, f"{url.path}/v1/runs?{query}"))
        try:
            wait([request, closed], deadline - time.monotonic(), FIRST_COMPLETED)
            if not request.done():
                with suppress(OSError, AttributeError):
                    connection.sock.shutdown(socket.SHUT_RDWR)
                raise TimeoutError(f"no answer in {TIMEOUT:g}s")
            answer = Answer(*parse_answer(request.result(), wanted, count), sent)
        except Exception:
            request.add_done_callback(lambda _: connection.close())
            raise
        if disconnections == self._disconnections:
            self._kept.append((url, connection))
        else:
            connection.close()
        if since(sent) > self.max_age:
            raise _Late("its answer took longer than max_age")
        return answer

    def _post(self, connection: HTTPConnection, path: str) -> str:
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        connection.request("POST", path, headers=headers)
        with connection.getresponse() as response:
            text = response.read(_ANSWER_MAX + 1).decode("ascii", "replace")
        if response.status != 200:
            raise _Refusal(response.status, text)
        if len(text) > _ANSWER_MAX:
            raise HTTPException("its answer is too long")
        if response.length:
            raise HTTPException("its answer is not whole")
        return text
