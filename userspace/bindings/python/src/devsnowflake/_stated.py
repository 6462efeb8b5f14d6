# SPDX-License-Identifier: MIT
"""What the program has passed to `devsnowflake.configure`."""

from __future__ import annotations

from ._layout import Layout

layout: Layout | None = None
# That of the ids drawn before the last call, until `close`. It outlives the client that drew them.
drawn: Layout | None = None
