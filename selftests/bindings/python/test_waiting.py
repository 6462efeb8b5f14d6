# SPDX-License-Identifier: GPL-2.0-only
"""How the Python package waits. It runs in a guest, with machine_id=7 and preload.c."""

import asyncio
import errno
import fcntl
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import devsnowflake
from devsnowflake import next_id, next_id_async, next_ids, next_ids_async

GRANT = ["snowflake", "grant", "--machine-id=7"]


def refusals():
    return int(Path("/sys/class/misc/snowflake/refusals").read_text())


def descriptors():
    links = Path("/proc/self/fd").iterdir()
    return [int(link.name) for link in links if link.resolve() == Path("/dev/snowflake")]


class WithoutGrant(unittest.TestCase):
    def setUp(self):
        subprocess.run("revoke", check=True)
        self.addCleanup(subprocess.run, GRANT, check=True)


class Threads(WithoutGrant):
    def waiter(self):
        """This thread runs while the other waits, which shows that the GIL is free."""
        before = refusals()
        future = ThreadPoolExecutor().submit(next_id)
        while refusals() == before:
            time.sleep(0.01)
        return future

    def test_a_grant_ends_a_wait(self):
        future = self.waiter()
        self.doCleanups()
        self.assertEqual(devsnowflake.layout().decode(future.result()).machine, 7)

    def test_close_ends_a_wait_which_polls_no_other_file(self):
        polled, closed = Path("/run/polled"), Path("/run/closed")
        self.addCleanup(polled.unlink)
        self.addCleanup(closed.unlink)
        polled.touch()
        future = self.waiter()
        while not polled.read_text():
            time.sleep(0.01)
        devsnowflake.close()
        with open(os.devnull):
            closed.touch()
            self.assertEqual(future.exception().errno, errno.EBADF)
        self.assertEqual(polled.read_text(), "begun\n/dev/snowflake\n")
        self.assertEqual(descriptors(), [])

    def test_ctrl_c_ends_a_wait(self):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        start = time.monotonic()
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            next_id()
        self.assertLess(time.monotonic() - start, 5)


class Asyncio(WithoutGrant, unittest.IsolatedAsyncioTestCase):
    async def test_the_loop_runs_and_a_timeout_ends_only_its_own_wait(self):
        hasty = asyncio.create_task(asyncio.wait_for(next_ids_async(2), 0.1))
        await asyncio.sleep(0.05)
        patient = asyncio.gather(*(next_id_async() for _ in range(100)))
        with self.assertRaises(asyncio.TimeoutError):
            await hasty
        self.assertLessEqual(len(descriptors()), 2)
        subprocess.run(GRANT, check=True)
        self.assertEqual(len(set(await patient)), 100)
        self.assertEqual(len(descriptors()), 1)

    async def test_close_ends_a_wait(self):
        waiter = asyncio.create_task(next_id_async())
        await asyncio.sleep(0)
        devsnowflake.close()
        with self.assertRaisesRegex(OSError, "the device was closed"):
            await waiter
        self.assertEqual(descriptors(), [])


@unittest.skipIf(os.getenv("WITHOUT_GEVENT"), "this Python has none")
class Gevent(WithoutGrant):
    def check(self, prelude):
        code = f"""if True:
            {prelude}
            import gevent, subprocess
            from devsnowflake import next_id
            patient = [gevent.spawn(next_id) for _ in range(3)]
            hasty = gevent.spawn(gevent.with_timeout, 0.1, next_id, timeout_value="timed out")
            print(hasty.get())
            subprocess.run({GRANT}, check=True)
            print(len({{each.get() for each in patient}}))
        """
        output = subprocess.check_output([sys.executable, "-c", code], text=True)
        self.assertEqual(output, "timed out\n3\n")

    def test_greenlets_run_and_timeouts_fire(self):
        self.check("")

    def test_so_they_do_in_the_main_greenlet_of_a_patched_program(self):
        self.check(
            "import gevent.monkey; gevent.monkey.patch_all(); import devsnowflake;"
            "assert gevent.with_timeout(0.1, devsnowflake.next_id, timeout_value=0) == 0"
        )


class FullTicks(unittest.TestCase):
    @unittest.skipIf(os.getenv("WITHOUT_GEVENT"), "this Python has none")
    def test_a_greenlet_that_waits_for_a_tick_notices_a_lost_grant(self):
        self.addCleanup(subprocess.run, GRANT, check=True)
        code = """if True:
            import devsnowflake, gevent, pathlib, subprocess
            refusals = pathlib.Path("/sys/class/misc/snowflake/refusals")
            gevent.spawn(devsnowflake.next_ids, 1 << 24)
            gevent.sleep(0)
            subprocess.run("revoke", check=True)
            before = refusals.read_text()
            with gevent.Timeout(10):
                while refusals.read_text() == before:
                    gevent.sleep(0.01)
        """
        subprocess.run([sys.executable, "-c", code], check=True)

    def test_the_loop_runs_between_the_ticks_of_a_batch(self):
        async def count_turns():
            batch, turns = asyncio.create_task(next_ids_async(100_000)), 0
            while not batch.done():
                await asyncio.sleep(0)
                turns += 1
            return batch.result(), turns

        ids, turns = asyncio.run(count_turns())
        self.assertEqual((len(ids), ids), (100_000, sorted(set(ids))))
        self.assertGreater(turns, 3)

    def test_a_forked_worker_that_waits_gets_its_own_place_in_the_queue(self):
        """A place belongs to an open file, and so does the flag that marks the parent's here."""

        def work():
            next_ids(100_000)
            sys.exit(os.get_blocking(fd) or fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_APPEND != 0)

        self.addCleanup(devsnowflake.close)
        next_id()
        (fd,) = descriptors()
        fcntl.fcntl(fd, fcntl.F_SETFL, os.O_NONBLOCK | os.O_APPEND)
        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
        self.assertEqual(child.exitcode, 0)
        self.assertTrue(fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_APPEND)
