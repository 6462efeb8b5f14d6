# SPDX-License-Identifier: GPL-2.0-only
"""What curl cannot do to a snowflake-serve on loopback. Usage: wire.py CHECK PORT"""

import http.client
import re
import socket
import sys
from pathlib import Path

PORT = int(sys.argv[2])
PATIENCE = 30


def connect(count: int, requests: int, flags: int = 0) -> socket.socket:
    client = socket.socket()
    client.settimeout(PATIENCE)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", PORT))
    client.sendall(b"POST /v1/ids?count=%d HTTP/1.1\r\nHost: x\r\n\r\n" % count * requests, flags)
    return client


def half_close() -> None:
    """The end comes in the requests' own packet, and 10,000 ids take several ticks."""
    # libmicrohttpd tends its oldest connection first, which would hide a lost answer.
    idle = connect(1, 0)
    for count, requests in (10000, 1), (10000, 2), (1, 1), (1, 2):
        with connect(count, requests, socket.MSG_MORE) as client:
            client.shutdown(socket.SHUT_WR)
            ids = re.findall(rb"(?m)^\d+\n", client.makefile("rb").read())
        assert len(set(ids)) == count * requests, (count, requests, len(ids))
    idle.close()


def queued_in_kernel() -> int:
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return sum(int(row[4].split(":")[0], 16) for row in rows if row[1].endswith(f":{PORT:04X}"))


def take_answer(client: socket.socket) -> int:
    answer = http.client.HTTPResponse(client)
    answer.begin()
    return len(set(answer.read().split()))


def never_read() -> None:
    clients = []
    for _ in range(600):
        clients.append(connect(10000, 30))
        assert clients[-1].recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
    assert queued_in_kernel() < 256 * 100_000, queued_in_kernel()
    assert take_answer(connect(10000, 1)) == 10000
    try:
        take_answer(clients[0])
    except ConnectionResetError:
        return
    raise AssertionError("the client that is most behind was not shed")


def read_late() -> None:
    for client in [connect(10000, 1) for _ in range(100)]:
        assert take_answer(client) == 10000


globals()[sys.argv[1]]()
