# SPDX-License-Identifier: MIT
"""Unique, time-ordered 64-bit ids from /dev/snowflake.

State the layout of your ids with `configure`. The device is opened by the first call that
needs it. Any thread may draw, and so may both sides of a fork. Where there is no device, give
`configure` the url of a snowflake-serve, or see `devsnowflake.testing`.
"""

from __future__ import annotations

import errno
import operator
from collections.abc import Iterable
from dataclasses import astuple, replace

from . import _backend, testing
from ._backend import device as _device
from ._layout import Layout, Parts
from ._layout import to_layout as _to_layout

__all__ = [
    "Layout",
    "Parts",
    "close",
    "configure",
    "layout",
    "next_id",
    "next_id_async",
    "next_ids",
    "next_ids_async",
    "testing",
]

_COUNT_MAX = 1 << 24

next_id = _device.next_id
# Django's migrations and pickle record this name, so it must be the same on every system.
next_id.__module__ = __name__


def configure(
    *,
    layout: Layout | str | None = None,
    url: str | Iterable[str] | None = None,
    token: str | None = None,
    max_age: float = 1.0,
    timeout: float = 2.0,
) -> None:
    """State the layout that ids must have, or with None, take the host's. It opens nothing.

    Ids are translated from the host's layout, and a draw fails where they cannot be. After the
    first id, a change of layout is an OSError until `close` is called.

    With `url`, which is one or several, ids come from snowflake-serve and not from the device.
    They are fetched ahead of need with `token`, and dropped after `max_age` seconds. A request
    may take `timeout` seconds. Each call replaces all the settings, so it can change the token.
    """
    stated = None if layout is None else _to_layout(layout)
    drawn = _drawn_layout()
    # Only servers that go on without a stated layout are held to that of their earlier ids.
    kept = drawn if _backend.client and not _backend.stated else None
    client = None
    if url is not None:
        # Only a program that uses a server should pay for importing HTTP and TLS.
        from ._client import Client
        from ._servers import Servers

        client = Client(Servers(url, token, max_age, timeout), stated, kept)
    elif token is not None:
        raise ValueError("a token needs a url")
    given = stated or (kept if client else _host_layout_if_drawn())
    if drawn and not (given and replace(given, worker_bits=0) == replace(drawn, worker_bits=0)):
        cause = "ids were already drawn, and this could change their layout"
        raise OSError(errno.EBUSY, f"{cause}; state the same one, or close() first")
    _device.configure(*(astuple(stated) if stated else ()))
    _backend.stated, _backend.drawn = stated, drawn
    _backend.set_client(client)


def _host_layout_if_drawn() -> Layout | None:
    return Layout(*_device.layout()) if _device.has_drawn() else None


def _drawn_layout() -> Layout | None:
    if _backend.drawn:
        return _backend.drawn
    if _backend.client:
        return _backend.client.drawn_layout
    host = _host_layout_if_drawn()
    return host and (_backend.stated or host)


def _checked(count: int) -> int:
    count = operator.index(count)
    if not 0 <= count <= _COUNT_MAX:
        raise ValueError(f"count must be from 0 to {_COUNT_MAX}, not {count}")
    return count


def next_ids(count: int) -> list[int]:
    """Return `count` new, rising ids, at most 16,777,216. Use them up before a fork."""
    count = _checked(count)
    if stand_in := _backend.stand_in:
        return [stand_in.next_id() for _ in range(count)]
    return (_backend.client or _device).next_ids(count)


async def next_id_async() -> int:
    """Like `next_id`, but asyncio's event loop runs while it waits, and can cancel it."""
    return (await next_ids_async(1))[0]


async def next_ids_async(count: int) -> list[int]:
    """Like `next_ids`, but it waits as `next_id_async` does."""
    if _backend.stand_in:
        return next_ids(count)
    if client := _backend.client:
        return await client.next_ids_async(_checked(count))
    batch = _device.begin(_checked(count))
    while (ids := _device.advance(batch)) is None:
        # Only a program that uses asyncio should pay for importing it.
        from ._asyncio import wait

        await wait()
    return ids


def layout() -> Layout:
    """Return the layout of the ids that `next_id` gives. A stated one needs no device."""
    if source := _backend.stand_in or _backend.client:
        return source.layout
    return _backend.stated or Layout(*_device.layout())


def close() -> None:
    """Let go of the device, so that the module can be unloaded, or of a server and its ids.

    Threads that are waiting for an id get an OSError. A later call opens the device again,
    with the same stated layout.
    """
    _device.close()
    _backend.drawn = None
    if client := _backend.client:
        client.close()
