# SPDX-License-Identifier: GPL-2.0-only
"""The steady caller of bench.sh."""

import sys
from time import monotonic_ns, sleep

from devsnowflake import configure, next_id

MS = 1_000_000

configure(url=sys.argv[1])
start, waits = monotonic_ns(), []
for ms in range(5000):
    sleep(max(start + ms * MS - monotonic_ns(), 0) / 1e9)
    for _ in range(50):
        before = monotonic_ns()
        next_id()
        took = monotonic_ns() - before
        if ms >= 1000 and took > MS:
            waits.append(took)
print(len(waits), sum(waits))
