# SPDX-License-Identifier: GPL-2.0-only
"""The commands of probes.sh, in Python."""

import errno
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import astuple
from itertools import chain, repeat
from types import SimpleNamespace
from urllib.parse import parse_qs

import devsnowflake
from devsnowflake import Layout, _backend

OPTIONS = {}
BEGUN = []


def parse(text):
    *fields, low = map(int, text.split(","))
    return Layout(*fields, machine_low=bool(low))


def show(layout):
    return [",".join(str(int(field)) for field in astuple(layout))]


def singly(count):
    return [devsnowflake.next_id() for _ in range(int(count))]


def mixed(rounds):
    ids = []
    for _ in range(rounds):
        ids += singly(90) + devsnowflake.next_ids(10)
    return ",".join(map(str, ids))


def fork():
    child = os.fork()
    if not child:
        print(devsnowflake.next_id(), end=" ", flush=True)
        os._exit(0)
    os.waitpid(child, 0)
    return [devsnowflake.next_id()]


def stand_in(layout, count, machine, *times):
    machine = None if machine == "none" else int(machine)
    clock = map(int, chain(times, repeat(times[-1]))).__next__ if times else None
    with devsnowflake.testing.install(parse(layout), machine=machine, clock=clock):
        return singly(1) + devsnowflake.next_ids(int(count) - 1)


def change(**changes):
    OPTIONS.update(changes)
    devsnowflake.close()
    devsnowflake.configure(**OPTIONS)


def rig(clocks):
    from devsnowflake import _servers

    def reader(index):
        return lambda: int(os.readlink(clocks).split()[index]) / 1000

    _servers.time = SimpleNamespace(time=reader(0), monotonic=reader(1)) if clocks else time


def remote(*words):
    lists = parse_qs("&".join(words), keep_blank_values=True)
    given = {key: values[0] for key, values in lists.items()}
    for name in "max_age", "timeout":
        OPTIONS.pop(name, None)
        if f"{name}_ms" in given:
            OPTIONS[name] = int(given[f"{name}_ms"]) / 1000
    rig(given.get("clocks"))
    change(url=lists.get("url"), token=given.get("token"))
    return ["remote"]


def settle():
    wait(filter(None, [_backend.client._buffer._fetch]))
    return ["settled"]


def impatient():
    import asyncio

    async def draw():
        asyncio.get_running_loop().call_soon(asyncio.current_task().cancel)
        return [await devsnowflake.next_id_async()]

    try:
        return asyncio.run(draw())
    except asyncio.CancelledError:
        return ["CancelledError"]


COMMANDS = {
    **dict.fromkeys(["ids", "next"], singly),
    **dict.fromkeys(["batch", "fill"], lambda count: devsnowflake.next_ids(int(count))),
    "threads": lambda rounds: ThreadPoolExecutor(4).map(mixed, [int(rounds)] * 4),
    "fork": fork,
    "close": lambda *_: devsnowflake.close() or ["closed"],
    "layout": lambda: show(devsnowflake.layout()),
    "decode": lambda layout, id: parse(layout).decode(int(id)),
    "bounds": lambda layout, start, end: parse(layout).bounds(int(start), int(end)),
    "standin": stand_in,
    "state": lambda *words: change(layout=" ".join(words) or None) or ["stated"],
    "remote": remote,
    "token": lambda text: devsnowflake.configure(**{**OPTIONS, "token": text}) or ["replaced"],
    "settle": settle,
    "begin": lambda: BEGUN.append(ThreadPoolExecutor().submit(devsnowflake.next_id)) or ["begun"],
    "end": lambda: [BEGUN.pop().result()],
    "impatient": impatient,
    "parse": lambda text="": show(Layout.parse(text)),
}

for line in sys.stdin:
    command, *arguments = line.rstrip("\n").split(" ", 1 if line.startswith("parse") else -1)
    try:
        answer = " ".join(map(str, COMMANDS[command](*arguments)))
    except ValueError as error:
        answer = f"invalid {error}"
    except OSError as error:
        answer = f"{type(error).__name__}:{errno.errorcode[error.errno]} {error.strerror}"
    print(answer, flush=True)
