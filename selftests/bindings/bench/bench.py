# SPDX-License-Identifier: GPL-2.0-only
"""bench.py ours|peer|floor BITS ROUNDS COUNT: see bench.sh."""

import sys
import time
from importlib import import_module
from itertools import repeat

ROUND_NS = 200_000_000
who, bits, rounds, count = sys.argv[1], *map(int, sys.argv[2:5])

if who == "peer" and bits > 12:
    from sonyflake_turbo import SonyFlake

    # Each machine id adds 256 ids to a tick, so no tick fills.
    generator = SonyFlake(*range(1 << (bits - 8)))

    def draw():
        for _ in repeat(None, count):
            next(generator)

elif who == "peer":
    from snowflake import SnowflakeGenerator

    generator = SnowflakeGenerator(1)

    def draw():
        for _ in repeat(None, count):
            # It gives None while a tick is full.
            while next(generator) is None:
                pass

else:
    next_id = import_module("devsnowflake" if who == "ours" else "floor").next_id

    def draw():
        for _ in repeat(None, count):
            next_id()


for _ in range(rounds):
    start = time.perf_counter_ns()
    took = drawn = 0
    while took < ROUND_NS:
        draw()
        drawn += count
        took = time.perf_counter_ns() - start
    sys.stdout.write(f"{took} {drawn}\n")
    sys.stdout.flush()
