# SPDX-License-Identifier: GPL-2.0-only
"""Threads and interpreters that run side by side, on Python 3.14. See python-threads.sh."""

import errno
import os
import signal
import sys
import sysconfig
import threading
import unittest
from concurrent import interpreters
from concurrent.futures import InterpreterPoolExecutor, ThreadPoolExecutor

import devsnowflake
from devsnowflake import next_id, next_ids, testing

ROUNDS = int(os.environ["ROUNDS"])
FEW = ROUNDS // 20
DRAW = """[id for _ in range(rounds) for id in
    [package.next_id() for _ in range(90)] + package.next_ids(10)]"""


def draw(rounds):
    return eval(DRAW, {"package": devsnowflake, "rounds": rounds})


def draw_in_interpreter(source, rounds, machine):
    import devsnowflake

    if machine is not None:
        devsnowflake.testing.install(machine=machine)
    return eval(source, {"package": devsnowflake, "rounds": rounds})


def mappings():
    with open("/proc/self/maps") as maps:
        return sum("/dev/snowflake" in line or "memfd:snowflake" in line for line in maps)


class Parallel(unittest.TestCase):
    def assert_rising_and_distinct(self, lists, count):
        lists = list(lists)
        self.assertEqual(count - len(set().union(*lists)), 0, "ids were repeated or lost")
        self.assertTrue(all(ids == sorted(ids) for ids in lists))

    def in_background(self, work):
        def repeat():
            while not done.is_set():
                work()

        done = threading.Event()
        future = ThreadPoolExecutor().submit(repeat)
        self.addCleanup(future.result)
        self.addCleanup(done.set)

    def test_the_gil_is_as_it_was(self):
        self.assertEqual(sys._is_gil_enabled(), not sysconfig.get_config_var("Py_GIL_DISABLED"))

    def test_threads(self):
        self.assert_rising_and_distinct(ThreadPoolExecutor(8).map(draw, [ROUNDS] * 8), 800 * ROUNDS)

    def test_threads_on_the_stand_in(self):
        with testing.install():
            lists = ThreadPoolExecutor(8).map(draw, [FEW] * 8)
            self.assert_rising_and_distinct(lists, 800 * FEW)

    def test_threads_beside_close_and_the_stand_in(self):
        def churn():
            devsnowflake.close()
            with testing.install("mastodon", clock=1 << 46):
                pass

        def draw_through_it(count):
            ids = []
            while len(ids) < count:
                try:
                    ids += [id for id in [next_id(), *next_ids(3)] if id < 1 << 62]
                except OSError as error:
                    self.assertEqual(error.errno, errno.EBADF)
            return ids[:count]

        self.in_background(churn)
        lists = ThreadPoolExecutor(4).map(draw_through_it, [ROUNDS] * 4)
        self.assert_rising_and_distinct(lists, 4 * ROUNDS)

    def test_a_child_inherits_no_held_lock(self):
        for _ in range(6):
            self.in_background(next_id)
        for _ in range(FEW):
            if not (child := os.fork()):
                signal.alarm(30)
                os._exit(not next_id())
            self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_interpreters(self):
        for machines in [None] * 4, range(4):
            with InterpreterPoolExecutor(4) as pool:
                lists = pool.map(draw_in_interpreter, [DRAW] * 4, [FEW] * 4, machines)
                self.assert_rising_and_distinct(lists, 400 * FEW)

    def test_an_interpreter_keeps_its_stand_in_to_itself_and_lets_go_of_the_device(self):
        next_id()
        before = mappings()
        other = interpreters.create()
        other.exec("import devsnowflake as d; d.next_id(); d.testing.install('sonyflake')")
        self.assertEqual((mappings(), devsnowflake.layout().tick_ms), (before + 1, 1))
        other.close()
        self.assertEqual(mappings(), before)


if __name__ == "__main__":
    unittest.main()
