# SPDX-License-Identifier: GPL-2.0-only
"""The client of snowflake-serve, against mock servers. It needs no device."""

import asyncio
import errno
import os
import random
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import patch

import devsnowflake
from devsnowflake import Layout, _servers, close, next_id, next_id_async, next_ids, testing
from mock_server import Mock

# Only a test's own steps of the clocks make an id this old.
AGE = 400


def configure(*servers, **options):
    devsnowflake.configure(url=[server.url for server in servers], max_age=AGE, **options)


def python(code, server):
    code = f"import devsnowflake as d\nd.configure(url='{server.url}', max_age={AGE})\n{code}"
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, text=True, timeout=90)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def gated():
    """Return a server that answers while its gate is set."""
    server = Mock(lambda request: server.gate.wait() and request.give())
    server.gate = threading.Event()
    return server


class Case(unittest.TestCase):
    def setUp(self):
        self.wall = self.monotonic = 0
        clocks = SimpleNamespace(
            time=lambda: time.time() + self.wall,
            monotonic=lambda: time.monotonic() + self.monotonic,
        )
        for name, value in ("time", clocks), ("TIMEOUT", 30):
            patcher = patch.object(_servers, name, value)
            patcher.start()
            self.addCleanup(patcher.stop)
        self.addCleanup(close)

    def stocked(self):
        """Return a server, and the last id drawn from a batch of 800."""
        server = Mock()
        configure(server)
        next_ids(100)
        last = next_id()
        self.assertEqual(server.counts, [100, 800])
        return server, last

    def failure(self, code=errno.EHOSTUNREACH):
        with self.assertRaises(OSError) as caught:
            next_id()
        self.assertEqual(caught.exception.errno, code)
        return caught.exception.strerror


class Stock(Case):
    def test_either_clock_ages_an_id(self):
        for clock, sign in ("wall", 1), ("wall", -1), ("monotonic", 1):
            close()
            _, last = self.stocked()
            setattr(self, clock, getattr(self, clock) + sign * AGE * 0.6)
            self.assertEqual(next_id(), last + 1)
            setattr(self, clock, getattr(self, clock) + sign * AGE * 0.6)
            self.assertGreater(next_id(), last + 800, clock)

    def test_age_counts_from_the_request(self):
        def slow(request):
            self.wall += AGE * 0.6
            request.give()

        configure(Mock(slow))
        next_ids(100)
        last = next_id()
        self.wall += AGE * 0.6
        self.assertGreater(next_id(), last + 800)

    def test_a_large_order_drops_its_old_start_and_still_ends(self):
        def slow(request):
            self.wall += AGE * 0.6
            request.give(most=500)

        server, last = self.stocked()
        server.behave = slow
        ids = next_ids(3000)
        self.assertEqual(len(set(ids)), 3000)
        self.assertGreater(ids[0], last + 800)

    @patch("devsnowflake._client.TIMEOUT", AGE)
    def test_an_order_that_began_again_still_drops_ids_in_a_long_wait(self):
        def slow(request):
            # The fourth answer takes most of the age, and so does the server that fails before it.
            for _ in range(4):
                self.wall += AGE * 0.2
                time.sleep(0.15)
            request.give(most=500)

        def failing(request):
            if len(first.requests) < 4:
                self.wall += AGE * 0.6
                return request.give(most=500)
            slow(SimpleNamespace(give=lambda most: request.say(503, "no grant")))

        configure(first := Mock(failing), second := Mock(slow))
        ids = next_ids(1500)
        self.assertEqual(len(ids), 1500)
        # The client may have sent a fourth request by now, to refill its stock.
        self.assertEqual(ids, [id for run in second.given[:3] for id in run])

    def test_a_handler_that_draws_as_a_batch_arrives_gets_no_later_id(self):
        class Interrupted(Future):
            def result(self):
                if not drawn:
                    drawn.append(0)
                    drawn[0] = next_id()
                return super().result()

        configure(Mock())
        drawn = []
        with patch("devsnowflake._client.Future", Interrupted):
            self.assertGreater(next_id(), drawn[0])

    def test_an_answer_that_comes_too_late_is_a_failure(self):
        def slow(request):
            self.wall += AGE + 1
            request.give()

        configure(server := Mock(slow))
        self.assertIn("longer than max_age", self.failure())
        self.assertEqual(len(server.requests), 2)

    def test_an_idle_client_makes_no_request(self):
        configure(server := Mock())
        time.sleep(0.1)
        self.assertEqual(server.counts, [])
        server, _ = self.stocked()
        self.wall += 2 * AGE
        time.sleep(0.2)
        self.assertEqual(len(server.counts), 2)

    def test_batches_follow_demand(self):
        configure(server := Mock())
        ids = [next_id() for _ in range(20_000)] + next_ids(200_000)
        self.assertEqual(ids, sorted(set(ids)))
        self.assertLess(len(server.counts), 20)
        self.assertEqual(max(server.counts), 65536)
        self.assertEqual(len({request.client_address for request in server.requests}), 1)
        for _ in range(6):
            self.monotonic += 2 * AGE
            next_id()
        self.assertEqual(server.counts[-3:], [1, 1, 1])

    def test_it_fetches_once_ahead_and_nobody_waits(self):
        server, last = self.stocked()
        gate = threading.Event()
        server.behave = lambda request: gate.wait() and request.give()
        next_ids(400)
        until(lambda: len(server.counts) == 3)
        self.assertEqual([next_id() for _ in range(399)][-1], last + 799)
        gate.set()
        next_id()
        self.assertEqual(len(server.counts), 3)

    def test_threads_share_short_answers(self):
        configure(Mock(lambda request: request.give(most=300)))
        with ThreadPoolExecutor(4) as pool:
            lists = list(pool.map(lambda _: [next_id() for _ in range(2000)], range(4)))
        self.assertEqual(lists, [sorted(ids) for ids in lists])
        self.assertEqual(len(set(sum(lists, []))), 8000)

    def test_a_child_drops_the_stock_and_the_connection(self):
        for module in "os", "ctypes.PyDLL(None)":
            server = Mock()
            code = "import ctypes, os, time\nd.next_ids(100); d.next_id(); time.sleep(0.1)\n"
            code += f"if {module}.fork(): os.wait()\n"
            child, parent = map(int, python(code + "print(d.next_id())", server).split())
            self.assertGreater(child, parent + 800)
            self.assertEqual(len({request.client_address for request in server.requests}), 2)

    def test_a_fork_during_a_wait_splits_no_batch(self):
        def stall_second(request):
            if len(server.requests) == 2:
                os.kill(int(request.headers["Authorization"].split()[1]), signal.SIGALRM)
                until(lambda: len(server.requests) > 2)
            request.give(most=2)

        server = Mock(stall_second)
        code = f"""if True:
            import os, signal
            d.configure(url="{server.url}", token=str(os.getpid()), max_age={AGE})
            signal.signal(signal.SIGALRM, lambda *_: os.fork())
            os.write(1, b"%d %d %d %d " % tuple(d.next_ids(4)))
        """
        self.assertEqual(len(set(python(code, server).split())), 8)

    def test_close_ends_a_wait_and_drops_the_stock(self):
        server, last = self.stocked()
        close()
        self.assertGreater(next_id(), last + 800)
        configure(server := gated())
        with ThreadPoolExecutor() as pool:
            waiter = pool.submit(self.failure, errno.EBADF)
            until(lambda: server.requests)
            close()
            waiter.result()
        server.gate.set()

    def test_a_stand_in_comes_first(self):
        _, last = self.stocked()
        with testing.install(clock=1288834974658):
            self.assertEqual(next_ids(1) + [next_id()], [1 << 22, (1 << 22) + 1])
        self.assertEqual(next_id(), last + 1)


class Waiting(Case):
    def test_asyncio_runs_and_one_task_may_be_cancelled(self):
        async def main():
            tasks = [asyncio.create_task(next_id_async()) for _ in range(50)]
            await asyncio.sleep(0.15)
            tasks[0].cancel()
            await asyncio.wait(tasks[:1])
            server.gate.set()
            return await asyncio.gather(*tasks[1:])

        configure(server := gated())
        self.assertEqual(len(set(asyncio.run(main()))), 49)

    @unittest.skipIf(os.getenv("WITHOUT_GEVENT"), "this Python has none")
    def test_other_greenlets_run(self):
        for patching in "", "gevent.monkey.patch_all()":
            server = Mock(lambda request: time.sleep(0.05) or request.give())
            code = f"""if True:
                import gevent, gevent.monkey, warnings
                warnings.simplefilter("ignore")
                {patching}
                drawing = [gevent.spawn(d.next_id) for _ in range(9)]
                gevent.sleep(0)
                print(drawing[0].ready(), len({{job.get() for job in drawing}}))
            """
            self.assertEqual(python(code, server), "False 9\n", patching)

    def test_an_exit_lets_the_fetch_in_flight_end(self):
        code = "import atexit, threading\natexit.register(lambda: print(threading.active_count()))"
        server = Mock(lambda request: time.sleep(0.1) or request.give())
        self.assertEqual(python(code + "\nd.next_id(); d.next_id(); d.next_ids(7)", server), "1\n")

    def test_it_needs_no_native_code(self):
        code = f"""if True:
            import sys
            sys.modules["devsnowflake._native"] = None
            import devsnowflake as d
            d.configure(url="{Mock().url}", max_age={AGE})
            print(d.next_id() < d.next_ids(2)[0], d.layout().tick_ms)
        """
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code]), b"True 1\n")


class Servers(Case):
    def test_every_cause_is_named_and_the_next_draw_tries_again(self):
        def trickle(request):
            while request.wfile.write(b"H"):
                time.sleep(0.05)

        closed = socket.socket()
        self.addCleanup(closed.close)
        closed.bind(("127.0.0.1", 0))
        causes = [
            (SimpleNamespace(url="http://%s:%d" % closed.getsockname()), "refused"),
            (Mock(trickle), "no answer in 1s"),
            (Mock(lambda r: r.say(401, "Not\x1b s3cret.\n")), "401 Not [token]."),
            (Mock(lambda r: r.say(307, "Moved")), "307 Moved"),
            (Mock(lambda r: r.say(200, "twitter\n5 1 1\n", missing=9)), "not whole"),
            (Mock(lambda r: r.say(200, "<html>\n")), "not a layout and runs"),
        ]
        _servers.TIMEOUT = 1
        configure(*(server for server, _ in causes), token="s3cret")
        for (server, cause), said in zip(causes, self.failure().split("; ")):
            self.assertIn(f"{server.url}: ", said)
            self.assertIn(cause, said)
        self.assertIn(causes[-1][1], said)
        causes[1][0].behave = lambda request: request.give()
        next_id()

    def test_it_moves_on_and_stays(self):
        bad, good = Mock(lambda r: r.say(503, "No grant.")), Mock(lambda r: r.give(most=1))
        configure(bad, good)
        next_ids(5)
        self.assertEqual(len(bad.requests), 1)

    def test_a_closed_idle_connection_is_no_failure(self):
        def hang_up(request):
            request.give(most=1)
            request.close_connection = True

        configure(Mock(hang_up))
        self.assertEqual(len(next_ids(3)), 3)

    def test_a_request_has_the_prefix_the_token_and_the_layout(self):
        server = Mock(lambda request: request.give("discord"))
        devsnowflake.configure(layout="discord", url=f" {server.url}/a/", token="t\n", max_age=AGE)
        next_id()
        (request,) = server.requests
        self.assertTrue(request.path.startswith("/a/v1/runs?"))
        self.assertEqual(request.headers["Authorization"], "Bearer t")
        self.assertEqual(Layout.parse(request.query["layout"]), Layout.preset("discord"))

    def test_layouts_never_mix(self):
        first, second = Mock(), Mock(lambda request: request.give("discord"))
        configure(first, second)
        self.assertEqual(devsnowflake.layout(), Layout.preset("twitter"))
        first.behave = lambda request: request.say(409, "Cannot.")
        self.assertIn("its ids have epoch_ms=1420070400000", self.failure())
        configure(second)
        self.failure()
        self.assertRaisesRegex(OSError, "already drawn", configure, second, layout="discord")
        configure(first)
        self.failure(errno.EPROTO)

    def test_the_certificate_is_checked(self):
        with tempfile.NamedTemporaryFile() as pem, tempfile.NamedTemporaryFile() as key:
            command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
            names = ["subjectAltName=IP:127.0.0.1", "-out", pem.name, "-keyout", key.name]
            subprocess.run(command.split() + names, check=True, capture_output=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem.name, key.name)
            configure(server := Mock(tls=tls))
            self.assertIn("CERTIFICATE_VERIFY_FAILED", self.failure())
            with patch.dict(os.environ, SSL_CERT_FILE=pem.name):
                configure(server)
                next_id()
                configure(SimpleNamespace(url=server.url.replace("127.0.0.1", "localhost")))
                self.assertIn("mismatch", self.failure())

    def test_bad_options_are_refused_at_once(self):
        good = "http://127.0.0.1"
        urls = ["", [], "127.0.0.1:1", "ftp://127.0.0.1", "http://s3cret@127.0.0.1", "http://"]
        urls += [good + tail for tail in ("?s3cret", ":s3cret", "/a b")]
        bad = [{"token": "s3cret"}, {"url": good, "token": "s3cret\r\nA: b"}]
        for options in bad + [{"url": good, "max_age": 0}] + [{"url": url} for url in urls]:
            with self.assertRaises(ValueError, msg=options) as caught:
                devsnowflake.configure(**options)
            self.assertNotIn("s3cret", str(caught.exception))


class Parser(unittest.TestCase):
    def test_insane_runs_are_refused(self):
        top = (1 << 63) - 1
        self.assertEqual(_servers.parse_answer(f"tsid\n{top} 1 1\n", None, 9)[1][0][0], top)
        bad = ["5 0 1\n", "5 2 0\n", "5 2 1\n6 1 1\n", "5 5 1\n20 5 1\n", f"{top} 2 1\n"]
        for runs in bad + ["", "5 1 1\n7 1 1", "-5 1 1\n", "5 1\n", "5 1 1 1\n", "\u0665 1 1\n"]:
            with self.assertRaises(ValueError, msg=runs):
                _servers.parse_answer("tsid\n" + runs, None, 9)

    def test_random_and_mutated_answers(self):
        chance, taken = random.Random(1), 0
        for _ in range(5000):
            text = list("tsid tick_ms=1\n10 3 2\n20 4 1\n9223372036854775800 2 7\n")
            for _ in range(chance.choice([1, 1, 2, 4, 100])):
                at = chance.randrange(len(text) + 1)
                new = chance.choices("0123456789 \n-=" + chr(chance.randrange(256)), k=2)
                text[slice(at, at + chance.randrange(3))] = new[: chance.randrange(3)]
            try:
                _, runs = _servers.parse_answer("".join(text), None, 12)
            except ValueError:
                continue
            ids = [id for run in runs for id in run]
            self.assertEqual(ids, sorted(set(ids)))
            self.assertTrue(0 < len(ids) <= 12 and 0 <= ids[0] and ids[-1] < 1 << 63, text)
            taken += 1
        self.assertGreater(taken, 100)


if __name__ == "__main__":
    unittest.main()
