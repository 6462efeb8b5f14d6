# SPDX-License-Identifier: MIT
"""A stand-in whose ids are unique in this process only: for tests and laptops.

Processes that use it seldom repeat each other's ids, but nothing guarantees that. Only a call
of `install` turns it on.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from datetime import datetime

from . import _backend
from ._layout import Layout, to_layout, to_unix_ms
from ._standin import StandIn

__all__ = ["install", "uninstall"]


def install(
    layout: Layout | str | None = None,
    *,
    machine: int | None = None,
    clock: datetime | int | Callable[[], datetime | int] | None = None,
) -> AbstractContextManager[object]:
    """Draw ids that are unique in this process only, in place of the device's.

    It takes effect at once, also where `next_id` is already imported. As the subject of a
    `with`, it ends with the block.

    Without `layout` it follows the one stated by `configure`, or else twitter. Without
    `machine` and `clock`, each process picks its machine id and its place in each tick at random.
    With `machine` alone, a draw in a forked child is a RuntimeError.

    `clock` is a fixed time, as an aware datetime or Unix milliseconds, or a function that
    gives one. With a clock the count starts afresh and the default machine id is 0, so a test
    gets the same ids on every run. A full tick borrows from the next one, and never waits.
    """
    layout = None if layout is None else to_layout(layout)
    if clock is None or callable(clock):
        stand_in = StandIn(layout, machine, clock)
    else:
        fixed = to_unix_ms(clock)
        stand_in = StandIn(layout, machine, lambda: fixed)

    undo = ExitStack()
    undo.callback(_backend.set_stand_in, _backend.stand_in)
    _backend.set_stand_in(stand_in)
    return undo


def uninstall() -> None:
    """Go back to the device, or to the servers."""
    _backend.set_stand_in(None)
