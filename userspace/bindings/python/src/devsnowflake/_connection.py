# SPDX-License-Identifier: MIT
"""An HTTP connection on which every wait ends. A socket's timeout is only for one read."""

from __future__ import annotations

# A fetch must import nothing: a fork meanwhile would leave the module locked in the child.
import encodings.idna  # noqa: F401
import errno
import io
import socket
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from http.client import HTTPResponse
from typing import Any, TypeVar, cast
from urllib.parse import SplitResult

# A timeout is counted in steps. A pause of this process uses up only one, however long it is.
_STEPS = 10
_T = TypeVar("_T")


class NoAnswer(OSError):
    """The timeout has passed."""


def closed_error() -> OSError:
    return OSError(errno.EBADF, "the client was closed")


def in_background(future: Future[_T], function: Callable[[], _T], daemon: bool = False) -> None:
    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    # It has many waiters, and none of them may cancel it.
    future.set_running_or_notify_cancel()
    # The exit waits for a fetch, since it can crash while a daemon thread is busy in OpenSSL.
    # But a daemon thread that goes on drawing must not put the exit off for ever.
    daemon |= threading.current_thread().daemon and not threading.main_thread().is_alive()
    try:
        # Thread is looked up now, since gevent may have replaced it after our import.
        threading.Thread(target=run, name="devsnowflake", daemon=daemon).start()
    except RuntimeError:  # Python 3.12 starts no thread once the main one has ended.
        run()


class Timer:
    """The timeout of each request of one fetch. Once `closed` is done, nobody needs an answer."""

    def __init__(self, timeout: float, closed: Future[Any]) -> None:
        self.timeout, self.closed = timeout, closed
        self.step = min(timeout / _STEPS, 0.1)
        self.restart()

    def restart(self) -> None:
        self._left, self._checked = self.timeout, time.monotonic()

    def stalled(self) -> bool:
        """Under gevent, a fetch stands still while the thread that began it is idle."""
        return time.monotonic() - self._checked > self.timeout + 1

    def check(self) -> None:
        before, self._checked = self._checked, time.monotonic()
        self._left -= min(self._checked - before, self.timeout / _STEPS)
        if self.closed.done():
            raise closed_error()
        if self._left <= 0:
            raise NoAnswer(f"no answer in {self.timeout:g}s")

    def finish(self, operation: Callable[[], _T]) -> _T:
        """Repeat an operation on a socket whose own timeout is one step."""
        while True:
            self.check()
            try:
                return operation()
            except socket.timeout as error:
                if error.errno:  # The kernel has given up on the connection.
                    raise


class _Reader(io.RawIOBase):
    """What HTTPResponse needs of a socket."""

    def __init__(self, source: socket.socket, timer: Timer) -> None:
        self._source, self._timer = source, timer

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._timer.finish(lambda: self._source.recv_into(buffer))


def connect(url: SplitResult, tls: ssl.SSLContext | None, timer: Timer) -> socket.socket:
    address = url.hostname, url.port or (443 if tls else 80)
    # Nothing can interrupt the lookup of a name, so neither the fetch nor the exit waits for it.
    opening: Future[socket.socket] = Future()
    in_background(opening, lambda: socket.create_connection(address, 2 * timer.timeout), True)
    try:
        while wait([opening], timer.step).not_done:
            timer.check()
        connection = opening.result()
        connection.settimeout(timer.step)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    except BaseException:
        opening.add_done_callback(_discard)
        raise
    if not tls:
        return connection
    secure = tls.wrap_socket(connection, server_hostname=address[0], do_handshake_on_connect=False)
    try:
        timer.finish(secure.do_handshake)
    except BaseException:
        secure.close()
        raise
    return secure


def _discard(opening: Future[socket.socket]) -> None:
    with suppress(Exception):
        opening.result().close()


def post(connection: socket.socket, target: str, headers: list[str], timer: Timer) -> HTTPResponse:
    lines = [f"POST {target} HTTP/1.1", "Content-Length: 0", *headers, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    response = HTTPResponse(cast(socket.socket, _Reader(connection, timer)))
    response.begin()
    return response
