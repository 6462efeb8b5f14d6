# SPDX-License-Identifier: MIT
"""Where ids come from: a stand-in, or else a client of snowflake-serve, or else the device."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import _native as device
    from ._client import Client
    from ._layout import Layout
    from ._standin import StandIn
else:
    try:
        import devsnowflake._native as device
    except ModuleNotFoundError:
        from . import _portable as device

__all__ = ["device"]

stand_in: StandIn | None = None
client: Client | None = None
# The layout that the program has passed to `configure`.
stated: Layout | None = None
# That of the ids drawn before the last such call, until `close`. It outlives their client.
drawn: Layout | None = None


def set_stand_in(source: StandIn | None) -> None:
    global stand_in
    stand_in = source
    device.redirect(stand_in or client)


def set_client(source: Client | None) -> None:
    global client
    old, client = client, source
    device.redirect(stand_in or client)
    if old:
        old.servers.disconnect()


def _after_fork() -> None:
    device.after_fork()
    if client:
        client.after_fork()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
