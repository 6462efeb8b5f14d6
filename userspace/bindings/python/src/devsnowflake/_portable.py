# SPDX-License-Identifier: MIT
"""Takes the place of the extension where the package was installed without it."""

from __future__ import annotations

import errno
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from ._client import Client
    from ._standin import StandIn

_source: StandIn | Client | None = None


def _refuse(*arguments: object) -> NoReturn:
    cause = "the device exists only on Linux"
    if sys.platform == "linux":
        cause = "the package has no extension; reinstall it with a C compiler and Python's headers"
    message = f"{cause}; tests can call devsnowflake.testing.install()"
    raise OSError(errno.ENOENT, message, "/dev/snowflake")


next_ids = begin = advance = layout = _refuse


def next_id() -> int:
    """Return a new id from the stand-in, or from a server."""
    source = _source
    if source is None:
        _refuse()
    return source.next_id()


def configure(*fields: int) -> None:
    """There is no device to tell."""


def has_drawn() -> bool:
    return False


def close() -> None:
    """There is never anything to close."""


def after_fork() -> None:
    """There is no lock to renew."""


def redirect(source: StandIn | Client | None, /) -> None:
    global _source
    _source = source
