# SPDX-License-Identifier: MIT
"""A prefetch buffer of ids from snowflake-serve, which is refilled ahead of need."""

from __future__ import annotations

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from itertools import chain, islice

from ._connection import Timer, closed_error, in_background
from ._layout import Layout
from ._servers import FETCH_MAX, Answer, Moment, Question, Servers, now, since

# A fetch is at most this many times the ids that showed the demand for it.
_GROWTH_MAX = 8
# A waiting caller looks this often, in seconds, for close() or a fork.
_LOOK = 0.1


class _Batch:
    def __init__(self, answer: Answer) -> None:
        self.ids = chain.from_iterable(answer.runs)
        self.left = sum(map(len, answer.runs))
        self.layout, self.sent, self.arrived = answer.layout, answer.sent, now()


class _Order:
    """One call's ids. It starts again if the first grow too old while it waits for the rest.

    A large order must still end, so from then on only one wait of that length starts it again.
    """

    since: Moment
    restarted = False

    def __init__(self, count: int) -> None:
        self.count = count
        self.ids: list[int] = []


class _Buffer:
    """What one process holds, until close(). Only callers change it, and never a fetch."""

    def __init__(self, servers: Servers, stated: Layout | None, drawn: Layout | None) -> None:
        self.pid = os.getpid()
        self.layout = stated or drawn
        self.drawn_layout = drawn
        self.closed: Future[None] = Future()
        self._servers = servers
        # A signal's handler may draw while its thread holds this. An iterator gives each id once.
        self._lock = threading.RLock()
        self._batches: deque[_Batch] = deque()
        self._fetch: Future[_Batch] | None = None
        self._timer = Timer(servers.timeout, self.closed)  # of that fetch
        self._arrived = now()
        self._drawn = 0  # since the last batch arrived
        self._ahead = False  # whether the last fetch asked for more than its caller needed
        self._low = 0  # A draw that leaves fewer ids in the newest batch starts a fetch.

    def take(self, order: _Order) -> Future[_Batch] | None:
        """Fill the order, or else return the fetch to wait for."""
        ids, count = order.ids, order.count
        with self._lock:
            if ids and since(order.since) > self._servers.max_age:
                ids.clear()
                order.restarted = True
            if self._fetch:
                self._collect(self._fetch)
            had = len(ids)
            while len(ids) < count and self._batches:
                batch = self._batches[0]
                if since(batch.sent) <= self._servers.max_age:
                    if not ids:
                        order.since = batch.sent
                    taken = list(islice(batch.ids, count - len(ids)))
                    ids += taken
                    batch.left -= len(taken)
                    self._drawn += len(taken)
                    if len(ids) == count:
                        break
                with suppress(ValueError):
                    self._batches.remove(batch)
            if order.restarted and len(ids) > had:
                order.since = now()
            need = count - len(ids)
            left = self._batches[-1].left if self._batches else 0
            if not self._fetch and (need or left < self._low):
                self._refill(need)
            return self._fetch if need else None

    def _refill(self, need: int) -> None:
        """Ask for what a quarter of the longest age needs.

        The rate counts from the last arrival, so that a wait does not pass for a lack of demand.
        """
        quarter = self._servers.max_age / 4
        demand = int(self._drawn * quarter / max(since(self._arrived), quarter / _GROWTH_MAX))
        self._timer = Timer(self._servers.timeout, self.closed)
        question = Question(self.layout, min(max(need, demand, 1), FETCH_MAX), self._timer)
        self._ahead, self._low = demand > need, 0
        # Under gevent, starting a thread lets other callers in. They wait for this.
        fetch = self._fetch = Future()
        try:
            in_background(fetch, lambda: _Batch(self._servers.fetch(question)))
        except BaseException:
            self._fetch = None
            raise

    def _collect(self, fetch: Future[_Batch]) -> None:
        if not fetch.done():
            if self._timer.stalled():
                self._fetch = None
            return
        if not fetch.exception():
            batch = fetch.result()
            self.layout = self.drawn_layout = batch.layout
            self._arrived, self._drawn = batch.arrived, 0
            self._low = batch.left // 2 + 1 if self._ahead else 0
            self._batches.append(batch)
        # Only now, or a signal's handler could put a later batch ahead of this one.
        if self._fetch is fetch:
            self._fetch = None


class Client:
    def __init__(self, servers: Servers, stated: Layout | None, drawn: Layout | None) -> None:
        self.servers = servers
        self._stated = stated
        self._buffer = _Buffer(servers, stated, drawn)

    @property
    def layout(self) -> Layout:
        while not (layout := self._buffer.layout):
            self.next_id()
        return layout

    @property
    def drawn_layout(self) -> Layout | None:
        return self._buffer.drawn_layout

    def next_id(self) -> int:
        return self.next_ids(1)[0]

    def next_ids(self, count: int) -> list[int]:
        order = _Order(count)
        for fetch in self._fill(order):
            if "gevent.hub" in sys.modules:
                from ._gevent import nap

                if nap():
                    continue
            wait([fetch], _LOOK)
        return order.ids

    async def next_ids_async(self, count: int) -> list[int]:
        import asyncio

        order = _Order(count)
        for fetch in self._fill(order):
            ended = asyncio.wrap_future(fetch)
            try:
                await asyncio.wait([ended], timeout=_LOOK)
            finally:
                if not ended.cancel():
                    ended.exception()  # Or else asyncio logs it. _fill() raises it.
            if fetch.done() and not fetch.exception():
                if since(fetch.result().sent) > self.servers.max_age:
                    # The loop lags so much that ids grow old before it comes back to this task.
                    return self.next_ids(count)
        return order.ids

    def close(self) -> None:
        old, self._buffer = self._buffer, _Buffer(self.servers, self._stated, None)
        with suppress(InvalidStateError):  # Another thread may be closing it too.
            old.closed.set_result(None)
        self.servers.disconnect()

    def after_fork(self) -> None:
        self.servers.disconnect()
        self._buffer = _Buffer(self.servers, self._stated, self.drawn_layout)

    def _fill(self, order: _Order) -> Iterator[Future[_Batch]]:
        """Yield each time that the caller must wait."""
        buffer, fetch = self._buffer, None
        while True:
            # A fork that C code makes runs no hook.
            if buffer.pid != os.getpid():
                if self._buffer.pid != os.getpid():
                    self.after_fork()
                buffer, fetch = self._buffer, None
                order.ids.clear()
            if buffer is not self._buffer:
                raise closed_error()
            if fetch and fetch.done() and isinstance(error := fetch.exception(), Exception):
                # Each waiter gets an exception of its own, with its own traceback.
                raise OSError(*error.args) if isinstance(error, OSError) else error
            if not (fetch := buffer.take(order)):
                return
            yield fetch
