# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to the Python package. It runs in a guest, with machine_id=7."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from pathlib import Path
from unittest import mock

import devsnowflake
from devsnowflake import Layout, configure, next_id, next_ids, testing

MARCH = datetime(2026, 3, 3, tzinfo=timezone.utc)


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


class Drawing(unittest.TestCase):
    def test_importing_opens_nothing(self):
        code = "import devsnowflake; print(open('/proc/self/maps').read().count('/dev/snowflake'))"
        self.assertEqual(python(code), "0")
        self.assertEqual(python(code.replace(";", "; devsnowflake.next_id();")), "1")

    def test_a_pool_of_forked_workers_repeats_nothing(self):
        ids = [next_id() for _ in range(1000)]
        with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
            ids += sum(pool.map(next_ids, [3000] * 6, chunksize=1), [])
        self.assertEqual(len(set(ids)), 19000)

    def test_a_fork_from_a_signal_handler_splits_no_batch(self):
        children = []
        reader, writer = multiprocessing.Pipe()
        signal.signal(signal.SIGALRM, lambda *_: children.append(os.fork()))
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        first = next_ids(400_000)[0]
        if children == [0]:
            writer.send(first)
            os._exit(0)
        os.waitpid(children[0], 0)
        self.assertNotEqual(reader.recv(), first)

    def test_counts(self):
        self.assertEqual(next_ids(0), [])
        for count in -1, 10**12:
            self.assertRaisesRegex(ValueError, f"from 0 to 16777216, not {count}", next_ids, count)
        self.assertRaises(TypeError, next_ids, 1.5)

    def test_next_id_has_its_public_name(self):
        self.assertEqual((next_id.__module__, next_id.__qualname__), ("devsnowflake", "next_id"))
        self.assertIs(pickle.loads(pickle.dumps(next_id)), next_id)


class Stating(unittest.TestCase):
    def setUp(self):
        devsnowflake.close()
        self.addCleanup(configure)
        self.addCleanup(devsnowflake.close)

    def assert_draws(self, name):
        age = datetime.now(timezone.utc) - Layout.preset(name).decode(next_id()).time
        self.assertLess(abs(age), timedelta(minutes=1))

    def test_it_opens_nothing(self):
        configure(layout="sonyflake")
        self.assertEqual(devsnowflake.layout(), Layout.preset("sonyflake"))
        self.assertNotIn("/dev/snowflake", Path("/proc/self/maps").read_text())

    def test_a_change_after_the_first_id_needs_a_close(self):
        next_id()
        configure(layout="worker_bits=7")
        self.assertRaisesRegex(OSError, "already drawn", configure, layout="discord")
        self.assertRaisesRegex(OSError, "already drawn", configure, url="http://127.0.0.1:1")
        self.assert_draws("twitter")
        devsnowflake.close()
        configure(layout="discord")
        self.assert_draws("discord")
        self.assertRaisesRegex(OSError, "already drawn", configure)

    def test_a_mistake_can_be_mended_until_then(self):
        devsnowflake.layout()
        configure(layout="epoch_ms=8000000000000")
        self.assertRaisesRegex(OSError, "outside the years", next_id)
        self.assertRaisesRegex(TypeError, "not int", configure, layout=5)
        configure(layout=Layout.preset("tsid"))
        self.assert_draws("tsid")

    def test_a_stand_in_follows_it(self):
        with testing.install(machine=1023):
            configure(layout="sonyflake")
            self.assert_draws("sonyflake")
            configure(layout="js53")
            self.assertRaisesRegex(ValueError, "0 to 31, not 1023", next_id)


class StandIn(unittest.TestCase):
    def test_each_forked_child_picks_again_and_its_ids_still_rise(self):
        layout = Layout(0, 60_000, 27, 18, 18)
        with testing.install(layout):
            last = next_id()
            with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
                ids = sum(pool.map(next_ids, [1] * 8, chunksize=1), [])
        self.assertGreater(min(ids), last)
        self.assertGreater(len({layout.decode(id).machine for id in ids}), 6)
        self.assertGreater(len({layout.decode(id).sequence for id in ids}), 6)

    def test_a_machine_id_or_a_clock_leaves_nothing_to_chance(self):
        with testing.install("epoch_ms=5", machine=0):
            self.assertEqual(next_id() % (1 << 22), 0)
        with testing.install(clock=lambda: MARCH):
            self.assertEqual(next_id() % (1 << 22), 0)

    def test_it_replaces_the_device_until_it_is_undone(self):
        self.addCleanup(testing.uninstall)
        testing.install("discord", machine=3)
        with testing.install("sonyflake", machine=4, clock=MARCH):
            self.assertEqual(devsnowflake.layout().decode(next_id()).time, MARCH)
        self.assertEqual(devsnowflake.layout(), Layout.preset("discord"))
        self.assertEqual(devsnowflake.layout().decode(next_id()).machine, 3)
        testing.uninstall()
        self.assertEqual(devsnowflake.layout().decode(next_id()).machine, 7)

    def test_frozen_time_ends_with_its_test(self):
        def in_2040():
            with mock.patch("time.time_ns", return_value=2_209_000_000 * 10**9):
                return next_id()

        with testing.install():
            ids = [next_id(), in_2040(), next_id(), in_2040()]
        self.assertTrue(ids[0] < ids[2] < ids[1] < ids[3], ids)

    def test_a_child_may_not_use_the_machine_id_of_its_parent(self):
        with testing.install(machine=3), multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertRaisesRegex(RuntimeError, "forked child", pool.apply, next_id)
            pool.apply(exec, ["import devsnowflake; devsnowflake.testing.install(machine=4)"])
            self.assertEqual(devsnowflake.layout().decode(pool.apply(next_id)).machine, 4)
            self.assertEqual(devsnowflake.layout().decode(next_id()).machine, 3)

    def test_a_child_does_not_inherit_a_held_lock(self):
        lock, holder = devsnowflake._standin._lock, ThreadPoolExecutor(1)
        holder.submit(lock.acquire).result()
        self.addCleanup(lambda: holder.submit(lock.release).result())
        with testing.install():
            child = multiprocessing.get_context("fork").Process(target=next_id, daemon=True)
            child.start()
        child.join(60)
        self.assertEqual(child.exitcode, 0)

    def test_another_system_has_only_the_stand_in(self):
        code = """if True:
            import sys
            sys.platform = "darwin"
            sys.modules["devsnowflake._native"] = None
            from devsnowflake import next_id, testing
            try:
                next_id()
            except FileNotFoundError:
                testing.install(clock=1288834974658)
                print(next_id.__module__, next_id())
        """
        self.assertEqual(python(code), f"devsnowflake {1 << 22}")


class Layouts(unittest.TestCase):
    def test_times_need_a_zone(self):
        twitter = Layout.preset("twitter")
        paris = MARCH.astimezone(timezone(timedelta(hours=1)))
        self.assertEqual(twitter.decode(twitter.bounds(paris, paris)[1]).time, MARCH)
        self.assertRaisesRegex(ValueError, "no time zone", twitter.bounds, datetime.now(), MARCH)

    def test_only_an_id_is_decoded(self):
        decode = Layout.preset("twitter").decode
        self.assertRaisesRegex(ValueError, "not -1", decode, -1)
        self.assertRaisesRegex(ValueError, "an id must be", decode, 1 << 64)
        self.assertRaisesRegex(TypeError, "not float", decode, 2e18)
