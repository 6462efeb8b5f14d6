# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to one runtime's client. Each case runs a program of its own."""

from __future__ import annotations

import os
import signal
import subprocess
import textwrap
import time
from unittest import SkipTest

from mock_server import STEP, Mock, Request, gives, says
from trial import Trial, contains, only, same, until

PRELUDES = {
    "python": """
        import devsnowflake as d, os, sys
        urls = sys.argv[1:]
        def use(url, **options):
            d.configure(url=url, **{"max_age": 400, "timeout": 60, **options})
        use(urls[0])
    """,
    "node": """
        const entry = require.resolve('devsnowflake'), d = require(entry);
        const urls = process.argv.slice(1);
        const use = (url, options) =>
          d.configure({ url, maxAgeMs: 400000, timeoutMs: 60000, ...options });
        use(urls[0]);
    """,
}


def program(t: Trial, code: str, *servers: Mock, first: str = "") -> str:
    """Return the output of `code`, which starts as a client of the first server."""
    interpreter, probe = t.command
    code = "\n".join(map(textwrap.dedent, [first, PRELUDES[t.language], code]))
    if t.language == "node":
        code = f"(async () => {{ {code} }})()"
    command = [interpreter, "-e" if t.language == "node" else "-c", code]
    command += [server.url for server in servers or [Mock(Request.give)]]
    folder = os.path.dirname(probe)
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, timeout=30)
    assert done.returncode == 0 and "Exception" not in done.stderr, done.stderr
    return done.stdout


def slowly(request: Request) -> None:
    time.sleep(0.1)
    request.give()


@only("python")
def a_child_drops_the_buffer_and_the_connection(t: Trial) -> None:
    for module in "os", "ctypes.PyDLL(None)":
        code = f"""
            import ctypes, time
            d.next_ids(100); d.next_id(); time.sleep(0.1)
            if {module}.fork(): os.wait()
            print(d.next_id())
        """
        child, parent = map(int, program(t, code, server := Mock(Request.give)).split())
        same((child, parent, server.connections), (server.given[900], server.given[101], 2))


@only("python")
def a_fork_during_a_wait_splits_no_batch(t: Trial) -> None:
    def interrupt(request: Request) -> None:
        os.kill(int(request.headers["Authorization"].split()[1]), signal.SIGALRM)
        until(lambda: len(server.requests) > 2)
        request.give(2)

    server = Mock(gives(2))
    server.script = [gives(2), interrupt]
    code = """
        import signal
        use(urls[0], token=str(os.getpid()))
        signal.signal(signal.SIGALRM, lambda *_: os.fork())
        os.write(1, b"%d %d %d %d " % tuple(d.next_ids(4)))
    """
    same(len(set(program(t, code, server).split())), 8)


@only("python")
def a_handler_that_draws_as_a_batch_arrives_gets_no_later_id(t: Trial) -> None:
    code = """
        from devsnowflake import _client
        class Interrupted(_client.Future):
            def result(self):
                if not drawn:
                    drawn.append(0)
                    drawn[0] = d.next_id()
                return super().result()
        _client.Future, drawn = Interrupted, []
        print(d.next_id() > drawn[0])
    """
    same(program(t, code), "True\n")


@only("python")
def asyncio_runs_and_one_task_may_be_cancelled(t: Trial) -> None:
    code = """
        import asyncio
        async def main():
            tasks = [asyncio.create_task(d.next_id_async()) for _ in range(50)]
            await asyncio.sleep(0)
            print(tasks[0].cancel(), len(set(await asyncio.gather(*tasks[1:]))))
        asyncio.run(main())
    """
    same(program(t, code, Mock(slowly)), "True 49\n")


@only("python")
def a_loop_that_lags_still_gets_its_ids(t: Trial) -> None:
    code = """
        import asyncio, time
        use(urls[0], max_age=0.5)
        async def main():
            task = asyncio.create_task(d.next_ids_async(3))
            while not task.done():
                time.sleep(0.3)
                await asyncio.sleep(0)
            print(len(task.result()))
        asyncio.run(main())
    """
    same(program(t, code, Mock(gives(1))), "3\n")


@only("python")
def other_greenlets_run(t: Trial) -> None:
    if os.getenv("WITHOUT_GEVENT"):
        raise SkipTest("this Python has no gevent")
    for patching in "", "gevent.monkey.patch_all()":
        code = f"""
            import gevent, gevent.monkey, warnings
            warnings.simplefilter("ignore")
            {patching}
            drawing = [gevent.spawn(d.next_id) for _ in range(9)]
            gevent.sleep(0)
            print(drawing[0].ready(), len({{job.get() for job in drawing}}))
            d.next_ids(1000)
        """
        same(program(t, code, Mock(slowly)), "False 9\n")


@only("python")
def an_exit_lets_the_fetch_in_flight_end(t: Trial) -> None:
    code = """
        import atexit, threading
        atexit.register(lambda: print(threading.active_count()))
        def draw(): d.next_id(); d.next_id(); d.next_ids(7)
        (thread := threading.Thread(target=draw, daemon=True)).start()
        thread.join()
    """
    same(program(t, code, Mock(slowly)), "1\n")


@only("python")
def a_daemon_thread_that_retries_does_not_hold_up_the_exit(t: Trial) -> None:
    server = Mock(Request.give, "trusted")
    server.greetings = [lambda _: time.sleep(60)] * 200
    code = """
        import contextlib, threading
        use(urls[0], timeout=0.2)
        failed = threading.Event()
        def retry():
            while True:
                with contextlib.suppress(OSError): d.next_id()
                failed.set()
        threading.Thread(target=retry, daemon=True).start()
        failed.wait()
    """
    program(t, code, server)


@only("python")
def an_answer_that_trickles_leaves_no_thread(t: Trial) -> None:
    code = """
        import threading
        use(urls[0], timeout=0.2)
        try: d.next_id()
        except OSError as error: print(error)
        for thread in set(threading.enumerate()) - {threading.main_thread()}: thread.join()
    """
    contains(program(t, code, Mock(Request.pour)), "no answer in 0.2s")


@only("python")
def it_draws_at_exit_where_no_thread_can_start(t: Trial) -> None:
    code = """
        import atexit, threading
        def refuse(thread): raise RuntimeError("can't create new thread at interpreter shutdown")
        atexit.register(lambda: print(len({d.next_id() for _ in range(20)})))
        threading.Thread.start = refuse  # as Python 3.12 does
    """
    same(program(t, code), "20\n")


@only("python")
def it_needs_no_native_code(t: Trial) -> None:
    first = "import sys; sys.modules['devsnowflake._native'] = None"
    code = "print(d.next_id() < d.next_ids(2)[0], d.layout().tick_ms)"
    same(program(t, code, first=first), "True 1\n")


@only("python", "node")
def a_stand_in_comes_first(t: Trial) -> None:
    _, last = t.prefetched()
    same(t.ids("standin 0,1,41,10,12,0,0 3 0 0"), [0, 1, 2])
    same(t.ids(), [last + STEP])


@only("python", "node")
def configure_keeps_the_layout_of_the_ids_drawn(t: Trial) -> None:
    code = {
        "python": """
            import errno
            d.next_id()
            for step in [lambda: use(urls[1]) or d.next_id(), lambda: use(urls[2]) or d.next_id(),
                         lambda: use(urls[1], layout="discord"), lambda: use([])]:
                try: step()
                except OSError as error: print(errno.errorcode[error.errno])
                except ValueError: print("invalid")
        """,
        "node": """
            await d.nextIdAsync();
            for (const step of [() => use(urls[1]) ?? d.nextIdAsync(), () => use(urls[2]) ??
                d.nextIdAsync(), () => use(urls[1], { layout: 'discord' }), () => use([])]) {
              try { await step() } catch (error) { console.log(error.code ?? 'invalid') }
            }
        """,
    }
    servers = map(Mock, [Request.give, gives(1, "discord"), says(409, "no")])
    same(program(t, code[t.language], *servers), "EHOSTUNREACH\nEPROTO\nEBUSY\ninvalid\n")


@only("python", "node")
def no_series_of_calls_changes_the_layout_without_a_close(t: Trial) -> None:
    code = {
        "python": """
            import errno
            d.next_id()
            for options in [dict(layout="worker_bits=7", url=urls), dict(url=urls),
                            dict(layout="twitter"), dict(layout="discord"), dict(url=urls)]:
                try: d.configure(**options); print("ok")
                except OSError as error: print(errno.errorcode[error.errno])
            d.close()
            d.configure(layout="discord")
        """,
        "node": """
            await d.nextIdAsync();
            for (const options of [{ layout: 'worker_bits=7', url: urls }, { url: urls },
                { layout: 'twitter' }, { layout: 'discord' }, { url: urls }]) {
              try { d.configure(options); console.log('ok') } catch (e) { console.log(e.code) }
            }
            d.close();
            d.configure({ layout: 'discord' });
        """,
    }
    same(program(t, code[t.language]).split(), ["ok", "EBUSY", "ok", "EBUSY", "EBUSY"])


@only("node")
def promises_get_rising_ids_and_configure_ends_no_wait(t: Trial) -> None:
    code = """
        const waiting = Array.from({ length: 3000 }, () => d.nextIdAsync());
        use(urls[0], { token: 'new' });
        console.log((await Promise.all(waiting)).join(' '));
    """
    ids = program(t, code, server := Mock(Request.give)).split()
    same(list(map(int, ids)), server.given[:3000])
    assert len(server.counts) < 20 and server.connections == 1, server.counts


@only("node")
def a_fetch_that_the_runtime_dropped_is_abandoned(t: Trial) -> None:
    # When a request to workerd ends, its timers never fire and its connections stay silent.
    code = """
        use(urls[0], { timeoutMs: 2000 });
        const timers = { setInterval, setTimeout }, first = new AbortController();
        globalThis.setInterval = globalThis.setTimeout = () => {};
        d.nextIdAsync(first).catch(() => {});
        first.abort();
        Object.assign(globalThis, timers);
        console.log(`${await d.nextIdAsync()}`);
        d.close();
    """
    (server := Mock(Request.give)).script = [Request.hang]
    same([int(program(t, code, server))], server.given)


@only("node")
def a_process_ends_when_idle_loads_no_addon_and_has_its_workers_follow_it(t: Trial) -> None:
    code = """
        process.dlopen = null;
        const draw = `require('${entry}').nextIdAsync().then(console.log)`;
        eval(draw);
        new (require('node:worker_threads').Worker)(draw, { eval: true });
    """
    same(len(set(program(t, code).split())), 2)


@only("java")
def closing_frees_the_class_loader(t: Trial) -> None:
    with subprocess.Popen([*t.command[:-1], "Undeploy"], stdin=-1, text=True, bufsize=1) as java:
        for answer in Request.give, Request.hang, Request.pour:
            server = Mock(answer)
            print(server.url, file=java.stdin)
            until(lambda: server.requests or java.poll())
            print("join" if answer is Request.give else "close", file=java.stdin)
    same(java.returncode, 0)
