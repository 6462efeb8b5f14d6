#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-ticket with rivals, crashes and damage, on files and on a real etcd.

. "$(dirname "$0")/lib.sh"
. "$TOP/selftests/snowflaked/server.sh"

race_on_files()
{
	race
	sort -n racer? | diff - <(seq 288)
}

# killed_at CALL: SIGKILL at its first use, then at its second, until a run gets through.
killed_at()
{
	local nth=1

	until strace -o trace -e "inject=$1:signal=KILL:when=$nth" \
		snowflake-ticket orders "${STORE[@]}" -n 3 >>numbers; do
		grep -q 'killed by SIGKILL' trace
		ticket >>numbers
		((++nth))
	done
	((nth > 1))
}

# They rise, though not by one each time.
has_gaps_and_no_repeat()
{
	sort -nuc numbers
	(($(tail -n 1 numbers) - $(head -n 1 numbers) >= $(wc -l <numbers)))
}

crashes_on_files()
{
	local call

	for call in flock /^unlink write fsync /^rename exit_group; do
		killed_at "$call"
	done
	has_gaps_and_no_repeat
}

durable_before_shown()
{
	strace -o trace -y -e trace=write,fsync,/^rename snowflake-ticket orders --state . -n 100 >out
	same "$(sed -nE "s|^(\w+)\([0-9]+<$PWD/?([^>]*)>.*|\1:\2|p; s/^rename.*/rename/p" trace |
		grep -E 'ticket|out$|rename|:$' | xargs)" \
		'write:orders.ticket.new fsync:orders.ticket.new rename fsync: write:out'
}

failing_disk()
{
	local fault

	ticket >numbers
	for fault in write:error=ENOSPC:when=1 fsync:error=EIO:when=1 fsync:error=EIO:when=2; do
		fails strace -o trace -P "$PWD" -P "$PWD/orders.ticket.new" -e "inject=$fault" \
			snowflake-ticket orders --state "$PWD" >out 2>err
		same "$(<out)" ''
		contains "$(<err)" 'no number from'
		ticket >>numbers
	done
	has_gaps_and_no_repeat
}

published_format()
{
	ticket -n 1000 --step 2 --range
	counter_value orders 2 1 2001 | diff - orders.ticket
	contains "$(sed 's/\\-/-/g' "$TOP/userspace/man/snowflake-store.5")" "$(<orders.ticket)"
}

# damaged WORDS: standard input is refused as a counter, and kept.
damaged()
{
	tee kept >orders.ticket
	denied "$1"
	cmp kept orders.ticket
}

damage()
{
	damaged 'is empty' </dev/null
	counter_value orders 1 1 500 | sed s/500/400/ | damaged checksum
	counter_value orders 1 1 500 | sed 5,6d | damaged damaged
	counter_value photos 1 1 500 | damaged "another counter, 'photos'"
	counter_value orders 1 1 0 | damaged 'out of range'
	counter_value orders 1 1 -1 | damaged malformed
	counter_value orders 1 1 18446744073709551616 | damaged malformed
	counter_value orders 0 1 500 | damaged 'out of range'
	echo more | as_value 'snowflake-ticket 2' | damaged upgrade

	rm orders.ticket
	ln -s unmounted/orders.ticket orders.ticket
	denied 'does not exist'
}

use_etcd()
{
	etcd_start 1
	STORE=(--etcd "$ETCD")
}

crashes_on_etcd()
{
	use_etcd
	killed_at sendto
	killed_at recvfrom
	halt etcd0 KILL || true
	denied "etcd failed at $ETCD"
	etcd_member 0
	logged etcd0 'ready to serve client requests'
	ticket >>numbers
	has_gaps_and_no_repeat
}

# relay.sh MODE stands between us and etcd.
lost_replies()
{
	local mode port

	use_etcd
	# The relays are not to meet the writes that start an empty store.
	snowflake-ticket other "${STORE[@]}"
	port=$((PORT + 1))
	for mode in lose overtake; do
		launch "$mode" socat -d -d "TCP-LISTEN:$port,bind=127.0.0.1,fork" \
			"EXEC:$TOP/selftests/ticket/relay.sh $mode $PORT"
		logged "$mode" listening
		((port++))
	done

	# The write is made and its reply is lost: with one URL, then with another to try.
	STORE=(--etcd "http://127.0.0.1:$((PORT + 1))")
	denied 'etcd failed' -n 10
	STORE[1]+=,$ETCD
	same "$(ticket -n 10 --range | xargs)" '21 30'

	# The write is lost, and a rival makes the very same one.
	STORE=(--etcd "http://127.0.0.1:$((PORT + 2)),$ETCD")
	same "$(ticket) $(<overtake/rival)" '32 31'
}

# Each error holds another number, as libcurl's do when they say how long it waited.
outage_is_logged_once()
{
	find_ports
	launch slow socat -d -d "TCP-LISTEN:$PORT,bind=127.0.0.1,fork" \
		'SYSTEM:echo HTTP/1.0 500 Down; echo; echo after $$ ms; exec >&-; timeout 1 cat >/dev/null,pipes'
	logged slow listening
	launch a snowflake-ticket orders --etcd "http://127.0.0.1:$PORT" --serve socket
	soon has_had_calls 5
	same "$(grep -c 'no number from.*after [0-9]* ms' a/log)" 1
}

has_had_calls()
{
	(($(grep -c accepting slow/log) >= $1))
}

scenario 'racing processes share out every number once' race_on_files
scenario 'kill -9 at any step leaves a gap, never a repeat' crashes_on_files
scenario 'one write is on the disk before any number is shown' durable_before_shown
scenario 'a failing disk gives no number' failing_disk
scenario 'the format is as published' published_format
scenario 'a damaged counter is refused and kept' damage
scenario 'etcd: kill -9 of the client or the server repeats nothing' crashes_on_etcd
scenario 'etcd: the numbers of a write in doubt are not used' lost_replies
scenario 'etcd: a server logs an outage once, whatever numbers its errors hold' outage_is_logged_once
finish
