#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-ticket --serve, on files.

. "$(dirname "$0")/lib.sh"

max=9223372036854775807

# The server's next write hangs until "halt lock".
hang_store()
{
	launch lock flock --no-fork ../orders.ticket.lock sh -c 'echo held; exec sleep 600'
	logged lock held
}

serves_and_returns()
{
	serve a --batch 100 --step 2
	same "$(ask a 1) $(ask a 3 1)" '1 3 5 7 9'
	halt a
	test ! -e a/socket
	diff - a/log <<-EOF
		snowflake-ticket: serving ./orders.ticket on a/socket
		snowflake-ticket: reserved 1 to 199 (count 100, step 2) in ./orders.ticket, a new counter
		snowflake-ticket: returned 11 to 199 (count 95, step 2) to ./orders.ticket
	EOF
	same "$(ticket --step 2)" 11
}

prefetches()
{
	serve a --batch 100
	same "$(ask a 79)" "$(seq -s ' ' 79)"
	same "$(ask a 1)" 80
	logged a 'reserved 101 to'
	same "$(ask a 10000)" "$(seq -s ' ' 81 10080)"
	halt a
	same "$(ticket)" 10081
}

keeps_rivals_numbers()
{
	serve a --batch 10
	same "$(ask a 1) $(ticket)" '1 11'
	halt a
	contains "$(<a/log)" 'left 2 to 10 (count 9, step 1) as a gap'

	# The rival is between two ranges, of which only the later goes back.
	serve a --batch 10
	same "$(ask a 1) $(ticket) $(ask a 7)" '12 22 13 14 15 16 17 18 19'
	logged a 'reserved 23 to'
	halt a
	same "$(ticket)" 23
}

crashes()
{
	local round side signals=(KILL TERM) pids

	for round in {0..5}; do
		pids=()
		for side in a b; do
			serve "$side" --batch 5
			ask "$side" 1 | grep -x '[0-9]*' >>numbers
			# The last line may be cut short.
			(yes 7 | talk "$side" || true) | sed '$d' >"$side$round" &
			pids+=($!)
		done
		ticket >>numbers
		soon test -s "a$round" -a -s "b$round"
		halt a "${signals[round % 2]}" || true
		halt b "${signals[round / 2 % 2]}" || true
		wait "${pids[@]}"
		sort -nuc <(grep -v error "a$round")
	done
	same "$(grep -hv error numbers [ab][0-9] | sort -n | uniq -d)" ''
}

slow_store()
{
	serve a --batch 100
	same "$(ask a 1)" 1
	hang_store
	same "$(ask a 89)" "$(seq -s ' ' 2 90)"

	# One that waits takes nothing, and holds up nobody.
	ask a 11 >waiter &
	same "$(ask a 4)" '91 92 93 94'
	wait $!
	same "$(<waiter)" 'error: no number within 5 s: the store has not answered'
	same "$(ask a 6)" '95 96 97 98 99 100'

	# One that has left takes nothing either.
	echo 50 | socat -u - UNIX-CONNECT:a/socket
	answers a x error
	halt lock || true
	soon answers a 1 '^101$'
}

stops_without_store()
{
	serve a --batch 10
	same "$(ask a 1)" 1
	hang_store
	# The first answer shows that the server has read the second request too.
	printf '1\n50\n' | talk a >waiter &
	soon test -s waiter
	halt a
	same "$(xargs <waiter)" '2 error: the server is stopping'
	contains "$(<a/log)" 'may stay a gap'
	halt lock || true
	same "$(ticket)" 11
}

requests()
{
	local bad

	serve a
	same "$(printf '1\r\n 2 \n001\n\xef\xbb\xbf1\n1' | talk a | xargs)" '1 2 3 4 5 6'
	same "$( (printf 1 && sleep 0.2 && echo 0) | talk a | xargs)" "$(seq -s ' ' 7 16)"
	for bad in '' 0 -1 10001 1.5 '1 2' many 18446744073709551617; do
		same "$(ask a "$bad")" "error: '$bad' is not a count from 1 to 10000"
	done
	same "$(ask a $'\e[0m' 1)" "error: '\\x1b[0m' is not a count from 1 to 10000 17"
	same "$(printf '1\0\n1\n' | talk a | xargs)" 'error: the request holds a NUL byte 18'
	same "$(printf '%064d' 1 | talk a)" 'error: the request is longer than 63 bytes'
	same "$(ask a "$(printf %063d 1)")" 19
	# More requests than one read takes, and more answers than one turn gives.
	printf '100\n%.0s' {1..500} | talk a | cmp - <(seq 20 50019)
	halt a
}

# Nobody else is taking numbers. Sets REPLY to one.
stands_still()
{
	REPLY=$(ask a 1) && sleep 0.3 && answers a 1 "^$((REPLY + 1))$"
}

# passes NUMBER
passes()
{
	(($(ask a 1) > $1))
}

rude_clients()
{
	serve a
	launch deaf socat -u 'EXEC:yes 10000' UNIX-CONNECT:../a/socket
	printf 1 >half
	launch mute socat -u OPEN:../half,ignoreeof UNIX-CONNECT:../a/socket
	logged a '(count 10000,'
	for _ in {1..5}; do
		echo 10000 | socat -u - UNIX-CONNECT:a/socket
	done

	# The one that never reads is given a socket's worth, and then no more.
	soon stands_still
	((REPLY < 1000000))

	launch greedy socat 'EXEC:yes 10000!!OPEN:/dev/null' UNIX-CONNECT:../a/socket
	soon passes $((REPLY + 100000))
	halt a
}

limits()
{
	local n

	serve a
	for n in 1 2 3 4; do
		launch "hold$n" hold ../a/socket 251
		logged "hold$n" holding
		same "$(grep -cx '[0-9]*' "hold$n/log")" 250
	done
	contains "$(<hold1/log)" 'error: this process has 250 connections'
	same "$(talk a </dev/null)" 'error: the server has 1000 connections, which is its limit'
	halt hold1 || true
	soon answers a 1 '^1001$'
	halt a
}

ends()
{
	serve a --offset $((max - 2))
	contains "$(ask a 4)" 'error: no number from the counter: it is at its end'
	same "$(ask a 3)" "$((max - 2)) $((max - 1)) $max"
	contains "$(ask a 1)" 'at its end'
	halt a
	denied 'at its end' --offset $((max - 2))
}

goes_back()
{
	ticket
	cp orders.ticket backup
	serve a
	same "$(ask a 2)" '2 3'
	cp backup orders.ticket
	logged a "this host's was 1001"
	contains "$(ask a 1)" 'error: no number from the counter: the store went back'
	same "$(ticket --repair 1001)" ''
	soon answers a 1 '^1002$'
	halt a
}

sockets()
{
	serve a
	same "$(ask a 1)" 1
	denied 'another server does' --serve a/socket
	kill -HUP "$(<a/pid)"
	same "$(ask a 1)" 2

	echo precious >file
	denied 'is not a socket' --serve file
	same "$(<file)" precious
	denied 'No such file' --serve missing/socket
	denied 'is not a path of 1 to 107 bytes' --serve "$(printf %0108d 0)"
	denied 'cannot change' --serve other --step 2
	test ! -e other
}

units()
{
	local units=$TOP/userspace/ticket

	cp "$units/snowflake-ticket@.socket" .
	sed "s|@BINDIR@|$(dirname "$(command -v snowflake-ticket)")|" \
		"$units/snowflake-ticket@.service.in" >snowflake-ticket@.service
	same "$(systemd-analyze verify --man=no ./snowflake-ticket@orders.service 2>&1 | grep ticket)" ''

	launch a systemd-socket-activate -l "$PWD/a/socket" \
		"$(command -v snowflake-ticket)" orders --state .. --serve socket
	logged a Listening
	same "$(ask a 2)" '1 2'
	halt a
	test -S a/socket
	same "$(ticket)" 3
}

scenario 'a server serves, logs, and gives back what is left' serves_and_returns
scenario 'the next range is reserved before it is needed' prefetches
scenario "nothing is given back from before a rival's reservation" keeps_rivals_numbers
scenario 'two busy servers repeat nothing, however they end' crashes
scenario 'a hung store delays nobody while numbers remain' slow_store
scenario 'a hung store does not prevent a stop' stops_without_store
scenario 'a bad request gets an error, and takes nothing' requests
scenario 'rude clients hold up no other' rude_clients
scenario 'connections are limited, for a process and in all' limits
scenario 'the last numbers of a counter are served' ends
scenario 'a file that went back stops the server until it is repaired' goes_back
scenario "only a dead server's socket is replaced" sockets
scenario 'the units are valid, and systemd can pass the socket' units
finish
