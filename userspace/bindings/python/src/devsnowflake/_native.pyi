# SPDX-License-Identifier: MIT

from ._client import Client
from ._standin import StandIn

WAIT_MS: int

def next_id() -> int: ...
def next_ids(count: int, /) -> list[int]: ...
def begin(count: int, /) -> object:
    """Return an empty batch, for `advance`."""

def advance(batch: object, /) -> list[int] | None:
    """Draw without waiting. Return the batch's ids, or None if it needs a wait and another call."""

def descriptor() -> int:
    """Return a copy of the device's descriptor, which the caller closes."""

def layout() -> tuple[int, int, int, int, int, int, bool]: ...
def configure(*fields: int) -> None:
    """State the layout that has these seven fields, or with none, the host's."""

def has_drawn() -> bool: ...
def after_fork() -> None: ...
def close() -> None: ...
def redirect(source: StandIn | Client | None, /) -> None:
    """Have `next_id` call the method of that name in `source`, or with None, use the device."""
