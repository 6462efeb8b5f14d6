# SPDX-License-Identifier: MIT
"""The generator behind `devsnowflake.testing`."""

from __future__ import annotations

import errno
import os
import sys
import threading
import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from . import _backend
from ._layout import Layout, check_range, to_unix_ms

# A position counts ids from the epoch. Each period of this many ticks has a next one of its own,
# so that ids can follow a clock back from the future, and still never repeat.
_PERIOD = 1 << 16


class _Counter(NamedTuple):
    """It has no other field of the layout, so two spellings of one layout count together."""

    epoch_ms: int
    tick_ms: int
    sequence_bits: int
    period: int


# Stand-ins on the real clock share their positions, so that none repeats another.
_shared_positions: dict[_Counter, int] = {}
_lock = threading.RLock()
_DEFAULT = Layout.preset("twitter")


def _renew_lock() -> None:
    """The thread that held it may not exist in a child."""
    global _lock
    _lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)


def _real_clock() -> int:
    return time.time_ns() // 1_000_000


def _random(bits: int) -> int:
    """The `random` module will not do: tests seed it, alike in every worker."""
    return int.from_bytes(os.urandom(8), "big") % (1 << bits)


class _Process:
    """The random machine id of one process. Its pid shows a fork even where no hook runs."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.machine = _random(64)
        # The parent goes on using these ticks, perhaps with a higher machine id.
        for counter, position in _shared_positions.items():
            _shared_positions[counter] += -position % (1 << counter.sequence_bits)


_process = _Process()


def _this_process() -> _Process:
    global _process
    if _process.pid != os.getpid():
        _process = _Process()
    return _process


class StandIn:
    def __init__(
        self,
        layout: Layout | None,
        machine: int | None,
        clock: Callable[[], datetime | int] | None,
    ) -> None:
        self._layout = layout
        self._scatters = machine is None and clock is None
        self._owner = os.getpid() if machine is not None and clock is None else None
        self._machine = 0 if machine is None else machine
        self._clock = clock or _real_clock
        self._positions = {} if clock else _shared_positions
        self._check_machine(self.layout)

    @property
    def layout(self) -> Layout:
        return self._layout or _backend.stated or _DEFAULT

    def next_id(self) -> int:
        layout, machine = self.layout, self._machine
        self._check_machine(layout)
        if self._owner not in (None, os.getpid()):
            raise RuntimeError(
                f"a forked child would repeat its parent's ids with machine={machine};"
                " call testing.install() without a machine, or again in each child with its own"
            )
        now = layout._tick_at(to_unix_ms(self._clock()))
        if now < 0:
            raise ValueError("the stand-in's clock is before the layout's epoch")
        with _lock:
            if self._scatters:
                machine = _this_process().machine % (1 << layout.machine_bits)
            counter, tick, sequence = self._first_unused(layout, now)
            if self._scatters and not sequence:
                sequence = _random(layout.sequence_bits)
            if tick >= layout._ticks:
                raise OSError(errno.EOVERFLOW, "the layout's time field is spent")
            self._positions[counter] = (tick << layout.sequence_bits) + sequence + 1
        low = machine << layout._machine_shift | sequence << layout._sequence_shift
        return tick << layout._time_shift | low

    def _first_unused(self, layout: Layout, tick: int) -> tuple[_Counter, int, int]:
        """Return a counter, and its tick and sequence. A full period borrows from the next."""
        bits = layout.sequence_bits
        while True:
            counter = _Counter(layout.epoch_ms, layout.tick_ms, bits, tick // _PERIOD)
            tick, sequence = divmod(max(tick << bits, self._positions.get(counter, 0)), 1 << bits)
            if tick // _PERIOD == counter.period:
                return counter, tick, sequence

    def _check_machine(self, layout: Layout) -> None:
        check_range("machine", self._machine, 0, (1 << layout.machine_bits) - 1)
