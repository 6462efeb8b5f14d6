# SPDX-License-Identifier: GPL-2.0-only
"""The rules under CLIENTS in snowflake-serve(1), for every language. Times are in milliseconds."""

from __future__ import annotations

import random
import re
import signal
import socket
import time

from mock_server import STEP, Mock, Request, gives, says
from trial import PATIENCE_MS, Trial, case, contains, same, until

GARBLED = "its answer is not a layout and runs of ids"
TOP = (1 << 63) - 1


@case
def either_clock_ages_an_id(t: Trial) -> None:
    for step in (600, 0), (-600, 0), (0, 600), (600, 600):
        _, last = t.prefetched()
        t.step(*step)
        same(t.ids(), [last + STEP])
        t.step(*step)
        same(t.waits(1), 1)


@case
def age_counts_from_the_request(t: Trial) -> None:
    t.serve(t.takes(6000), max_age_ms=10_000)
    t.waits(2)
    same(t.waits(1, 3000), 0)
    same(t.waits(1, 2000), 1)


@case
def the_defaults_hold_on_the_real_clocks(t: Trial) -> None:
    hung, good = Mock(Request.hang), Mock(Request.give)
    t.remote([hung.url])
    t.fails("no answer in 2s")
    t.remote([good.url])
    # A busy machine can make an answer late.
    until(lambda: t.ask("ids 1").isdigit() and good.counts[-1] > 1)
    t.settle()
    time.sleep(1.1)
    before = Mock.issued
    answer = t.ask("ids 1")
    assert not answer.isdigit() or int(answer) > before, answer


@case
def an_order_starts_again_if_its_first_ids_grow_old(t: Trial) -> None:
    # The second answer makes the first too old. Then the process is also frozen, in the fifth.
    for freeze, dropped in (0, 10), (9000, 50):
        server = t.serve(slow := t.takes(600, gives(10)))
        server.script = [slow] * 4 + [t.takes(freeze, slow)]
        same(t.ids("batch 100"), server.given[dropped:][:100])
        t.settle()


@case
def an_order_that_began_again_still_drops_ids_in_a_long_wait(t: Trial) -> None:
    first = Mock(t.takes(800, lambda request: time.sleep(0.25) or request.say(503, "no grant")))
    first.script = [t.takes(600, gives(500))] * 3
    t.use(first, second := Mock(t.takes(800, gives(500))))
    same(t.ids("batch 1500"), second.given[:1500])
    t.settle()


@case
def an_order_drops_what_it_took_from_the_buffer_too(t: Trial) -> None:
    server, _ = t.prefetched()
    server.answer = t.takes(600, gives(500))
    same(t.ids("batch 3000"), server.given[1400:4400])
    t.settle()


@case
def an_idle_client_makes_no_request(t: Trial) -> None:
    server = t.serve(max_age_ms=10)
    time.sleep(0.1)
    same(server.counts, [])
    t.waits(2)
    t.step(9000, 9000)
    time.sleep(0.1)
    same(server.counts, [1, 8])


@case
def batches_follow_demand_on_one_connection(t: Trial) -> None:
    server = t.serve()
    same(t.waits(400, 10), 2)
    assert 24 <= server.counts[-1] <= 26 and len(server.counts) <= 22, server.counts
    t.waits(2, 3000)
    t.waits(5, 3000)
    same(server.counts[-5:], [1] * 5)
    ids = t.ids("batch 70000") + t.ids("ids 2000")
    same(ids, sorted(set(ids)))
    same(server.counts[-3:], [1, 65536, 65536])
    same(server.connections, 1)


@case
def a_distant_server_does_not_shrink_batches(t: Trial) -> None:
    t.serve(t.takes(300))
    same(t.waits(200), 2)


@case
def it_fetches_once_ahead_and_nobody_waits(t: Trial) -> None:
    server, last = t.prefetched()
    server.gate.clear()
    t.ids("batch 400")
    until(lambda: len(server.counts) == 3)
    same(t.ids("next 399")[-1], last + 799 * STEP)
    server.gate.set()
    t.ids()
    same(len(server.counts), 3)


@case
def a_failed_prefetch_costs_no_id_and_is_not_repeated(t: Trial) -> None:
    server = t.serve()
    t.waits(2)
    server.answer = says(503, "no grant")
    same(t.waits(7), 0)
    same(len(server.counts), 4)
    t.fails("503 no grant")
    server.answer = Request.give
    t.ids()


@case
def threads_share_short_answers(t: Trial) -> None:
    t.serve(gives(500), clocks="", max_age_ms=10 * PATIENCE_MS)
    lists = [[int(id) for id in ids.split(",")] for ids in t.ask("threads 150").split()]
    same(lists, [sorted(ids) for ids in lists])
    same(len(set().union(*lists)), 60_000)


@case
def a_caller_can_end_its_own_wait_and_no_other(t: Trial) -> None:
    server = t.serve()
    server.gate.clear()
    t.fails(error="ended", command="impatient")
    t.ask("begin")
    t.fails(error="ended", command="impatient")
    server.gate.set()
    same(t.ids("end"), server.given)
    same(server.counts, [1])
    _, last = t.prefetched()
    same(t.ids("impatient"), [last + STEP])


@case
def closing_ends_the_waits_and_the_fetch(t: Trial) -> None:
    t.use(server := Mock(Request.hang), spare := Mock(Request.give))
    t.ask("begin")
    until(lambda: server.requests)
    t.ask("close")
    t.fails(error="closed", command="end")
    until(lambda: not server.open)
    same((server.counts, spare.counts), ([1], []))


@case
def closing_drops_the_buffer_and_the_connection(t: Trial) -> None:
    server, _ = t.prefetched()
    t.ask("close keep")
    until(lambda: not server.open, 3)  # Java drops an idle connection by itself, but later.
    if t.language in ("go", "java"):
        t.fails(error="closed")
    else:
        same(t.waits(1), 1)


@case
def bad_options_are_refused_at_once_without_their_secrets(t: Trial) -> None:
    good = "http://127.0.0.1"
    same(t.remote([good, "HTTPS://[::1]:7569/ids/", "http://my_ids"]), "remote")
    urls = ["", "127.0.0.1:1", "ftp://127.0.0.1", "http://"]
    urls += [f"http://{user}@127.0.0.1" for user in ("s3cret", "me:s3cret")]
    urls += [good + tail for tail in ("?s3cret", ":s3cret", "/a s3cret", "#")]
    answers = [t.remote([good, url]) for url in urls]
    answers += [t.remote([], token="s3cret"), t.remote([good], token="s3cret\r\nA: b")]
    # In Go, an option that is zero is one that was left out.
    for bad in [-1] if t.language == "go" else [-1, 0]:
        answers += [t.remote([good], max_age_ms=bad), t.remote([good], timeout_ms=bad)]
    answers += [t.remote([good], timeout_ms=3_600_001)]
    assert all(re.match("invalid (?!.*s3cret).", answer) for answer in answers), answers
    t.remote([])


@case
def a_request_has_the_prefix_the_layout_and_the_token(t: Trial) -> None:
    t.ask("state discord")
    server = Mock(Request.give)
    t.use(f" {server.url}/ids/", token="s3cret\n")
    same(t.ask("layout"), discord := t.ask("parse discord"))
    same(server.counts, [])
    t.ids()
    (request,) = server.requests
    assert request.path.startswith("/ids/v1/runs?count=1&layout="), request.path
    same(t.ask("parse " + request.query["layout"]), discord)
    same(request.headers["Authorization"], "Bearer s3cret")
    server.answer = says(401, "s3cret is\x1b wrong\n")
    t.fails(f"{server.url}/ids: 401 [token] is wrong")


@case
def the_token_can_be_replaced(t: Trial) -> None:
    server = t.serve(gives(1), token="old")
    t.ids()
    contains(t.ask("token s3cret\x7f"), "invalid", "one word")
    same(t.ask("token s3cret"), "replaced")
    server.answer = says(401, "s3cret is wrong")
    t.fails("401 [token] is wrong")
    same(server.requests[-1].headers["Authorization"], "Bearer s3cret")


@case
def each_cause_is_named_and_the_client_stays_with_the_server_that_answers(t: Trial) -> None:
    causes = {
        Mock(says(503, "no grant\n")): "503 no grant",
        Mock(says(409, "tick_ms differs\n")): "409 tick_ms differs",
        Mock(says(200, "<html>\n")): GARBLED,
        Mock(says(206, "twitter\n1 1 1\n")): "206",
        Mock(says(307, "moved")): "307 moved",
        Mock(says(200, "twitter\n1 1 1\n", missing=9)): "its answer is not whole",
        Mock(lambda request: request.pour(1 << 16, 0)): "its answer is too long",
    }
    servers = list(causes)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        t.use(*servers, dead := "http://%s:%d" % deaf.getsockname())
        said = t.fails(*(f"{server.url}: {cause}" for server, cause in causes.items()))
    contains(said.split(f"; {dead}: ")[1].lower(), "refused")
    servers[2].answer = gives(1)
    t.ids("batch 5")
    same([len(server.counts) for server in servers[:2] + servers[3:]], [4, 4, 2, 2, 2, 2])


@case
def a_server_that_hangs_or_trickles_times_out_twice(t: Trial) -> None:
    answers = Request.hang, Request.pour, lambda request: request.pour(head=b"HTTP/1.1 200 O")
    t.use(*(servers := [Mock(answer) for answer in answers]), timeout_ms=200)
    t.fails(*(f"{server.url}: no answer in 0.2s" for server in servers))
    assert all(len(server.counts) <= 2 for server in servers)


@case
def after_a_timeout_the_other_servers_come_first(t: Trial) -> None:
    t.use(hung := Mock(Request.hang), Mock(Request.give), timeout_ms=1000)
    t.ids()
    same(hung.counts, [1])


@case
def a_late_answer_is_asked_for_once_more(t: Trial) -> None:
    server = t.serve(says(500, "enough"))
    server.script = [t.takes(1001)] * 4
    t.fails("its answer took longer than")
    same((server.counts, server.connections), ([1, 1], 1))


@case
def a_pause_is_not_the_servers_fault(t: Trial) -> None:
    def pause(request: Request) -> None:
        t.probe.send_signal(signal.SIGSTOP)
        time.sleep(2.1)
        t.probe.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        request.give()

    t.remote([(server := Mock(Request.give)).url, (spare := Mock(Request.give)).url])
    server.script = [pause]
    t.ids()
    same(spare.counts, [])


@case
def a_slow_first_handshake_does_not_fail_the_draw(t: Trial) -> None:
    t.use(server := Mock(Request.give, "trusted"), timeout_ms=2000)
    server.greetings = [lambda _: time.sleep(2.5)]
    t.ids()


@case
def a_stale_connection_is_replaced(t: Trial) -> None:
    # A load balancer has forgotten the first connection, or has tied it to a sick server.
    def answer(request: Request) -> None:
        stale = request.client_address == request.server.requests[0].client_address
        (fault if stale else gives(1))(request)

    for fault in Request.hang, says(503, "no grant"), says(200, "<html>\n"):
        server = t.serve(answer, timeout_ms=1000)
        server.script = [gives(1)]
        same(t.ids("batch 2"), server.given[:2])
        t.settle()


@case
def a_lost_idle_connection_is_not_the_servers_fault(t: Trial) -> None:
    server = t.serve(one := gives(1))
    server.script = [one, Request.hang_up, lambda request: one(request) or request.hang_up()]
    same(t.ids("batch 4"), server.given[:4])


@case
def layouts_never_mix(t: Trial) -> None:
    t.use(first := Mock(gives(1, "discord")), second := Mock(gives(1, "twitter")))
    if t.language == "node":
        same(t.ask("layout"), t.ask("parse discord"))
        t.ids()
    same(t.ask("layout"), discord := t.ask("parse discord"))
    first.answer = says(409, "no")
    mismatch = re.search("its ids have (.*), not (.*)", t.fails())
    same([t.ask(f"parse {text}") for text in mismatch.groups()], [t.ask("parse twitter"), discord])
    same(t.ask("parse " + second.requests[0].query["layout"]), discord)
    second.answer = first.answer
    t.fails(error="layout")


@case
def certificates_are_checked(t: Trial) -> None:
    for server in Mock(Request.give, "stranger"), Mock(Request.give, "trusted", "127.0.0.2"):
        t.use(server)
        assert re.search("(?i)certificate|SSLHandshake", t.fails())
        same(server.counts, [])
    t.use(Mock(Request.give, "trusted"))
    t.ids()


def spelled_out(runs: str) -> list[int]:
    """Return the ids that these runs give to a request for 12, or none if they break a rule."""
    ids: list[int] = []
    if re.fullmatch("([0-9]+ 0*[1-9][0-9]? 0*[1-9][0-9]*\n)+", runs):
        for first, count, step in (map(int, line.split()) for line in runs.splitlines()):
            ids += range(first, first + count * step, step)
    return ids if ids == sorted(set(ids)) and 0 < len(ids) <= 12 and ids[-1] <= TOP else []


def accepts(t: Trial, server: Mock, text: str) -> bool:
    """Say whether a new client takes this answer. If so, it must give exactly those ids."""
    t.use(server)
    server.script = [says(200, text)] * 2
    answer = t.ask("batch 12")
    t.settle()
    if GARBLED in answer:
        return False
    ids = spelled_out(text.partition("\n")[2])
    assert ids and answer.split()[: len(ids)] == [str(id) for id in ids], (text, answer)
    return True


@case
def only_sane_answers_are_used(t: Trial) -> None:
    server = Mock(Request.give)
    for runs in "0 12 1\n", "5 2 3\n9 1 1\n", f"{TOP} 1 1\n", f"5 2 3\n{TOP - 2} 2 2\n":
        assert accepts(t, server, "tsid\n" + runs), runs
    bad = [f"{TOP} 2 1\n", f"{TOP - 1} 2 2\n", f"{TOP + 1} 1 1\n", f"1 5 {1 << 62}\n"]
    bad += ["5 2 3\n8 1 1\n", "1 7 1\n9 6 1\n", "5 0 1\n", "5 2 0\n", "-5 1 1\n", "0x5 1 1\n"]
    bad += ["", "5 1 1\n7 1 1", "5 1 1\n\n", "5 1\n", "5 1 1 1\n", "\xd9\xa5 1 1\n"]
    for text in ["tsid\n" + runs for runs in bad] + ["", "epoch_ms=5 machine_bits=99\n1 1 1\n"]:
        assert not accepts(t, server, text), text


@case
def mutated_answers_give_their_own_ids_or_none(t: Trial) -> None:
    server, chance, taken = Mock(Request.give), random.Random(1), 0
    for _ in range(300):
        text = list(f"tsid tick_ms=1\n10 3 2\n20 4 1\n{TOP - 7} 2 7\n")
        for _ in range(chance.choice([1, 1, 1, 2, 4, 100])):
            at = chance.randrange(len(text) + 1)
            new = chance.choices("0123456789 \n-=" + chr(chance.randrange(256)), k=2)
            text[slice(at, at + chance.randrange(3))] = new[: chance.randrange(3)]
        taken += accepts(t, server, "".join(text))
    assert taken > 20, taken
