#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-serve and its clients. The native guest's slow system calls would hide the
# difference between two servers, so only the ceiling is measured there. The rest runs on
# the host, over a mock device. Each figure is the median of ROUNDS rounds.

. "$(dirname "$0")/../lib.sh"

HERE=$TOP/selftests/serve/bench
PROGRAMS=$BUILD/serve-bench
TRIAL=$BUILD/bindings/trial
ROUNDS=${ROUNDS:-5}

# median FILE COLUMN
median()
{
	cut -d ' ' -f "$2" "$1" | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# start_on_host ours|peer: sets URL.
start_on_host()
{
	find_ports
	URL=http://127.0.0.1:$PORT
	case $1 in
	ours)	launch ours env "LD_PRELOAD=$TRIAL/mock_device.so" \
			"$BUILD/bin/snowflake-serve" --listen "127.0.0.1:$PORT" ;;
	peer)	launch peer "$PROGRAMS/bench" peer "127.0.0.1:$PORT" ;;
	esac
	soon ask /v1/ids >/dev/null
}

# under_load ours|peer: prints requests a second, p99 in microseconds, and peak memory in KiB.
under_load()
{
	start_on_host "$1"
	wrk -t 1 -c 32 -d 3 -s "$HERE/post.lua" "$URL/v1/ids" >report
	echo "$(sed -n 's/^figures //p' report) $(awk '/^VmHWM/ { print $2 }' "/proc/$(<"$1/pid")/status")"
	halt "$1" || true
}

one_id_a_request()
{
	local round server column=0 title

	for ((round = 0; round < ROUNDS; round++)); do
		for server in ours peer; do
			under_load $server >>$server.figures
		done
	done
	echo "One id a request, on 32 connections. Native, on the host, over a mock device."
	echo "The peer is Go's net/http over bwmarrin/snowflake."
	printf '%-24s %9s %9s %7s  %s\n' '' ours peer ratio target
	for title in 'requests a second|1 or over' 'p99, microseconds|under 1' 'peak memory, KiB|'; do
		((++column))
		echo "$title|$(median ours.figures $column)|$(median peer.figures $column)" |
			awk -F '|' '{ printf "%-24s %9d %9d %7.2f  %s\n", $1, $3, $4, $3 / $4, $2 }'
	done
}

# In the guest. Each call reads both clocks, which are system calls there.
ceiling_in_guest()
{
	start --trusted-network
	"$PROGRAMS/bench" ceiling "$URL" 4096
}

ceiling()
{
	(use_one_cpu && "$RIG/with-module" "$HERE/bench.sh" ceiling_in_guest) >guest.figures
	start_on_host ours
	"$PROGRAMS/bench" ceiling "$URL" 1 >host.figures
	halt ours
	echo "One Go client's share of twitter's ceiling. The target is 90%."
	printf '%5.1f%%  %s\n' \
		"$(median guest.figures 1)" '4,096 ids a call, on the real module, in the native guest' \
		"$(median host.figures 1)" 'one id a call, on the host, over a mock device'
}

everything()
{
	mkdir -p "$PROGRAMS"
	(cd "$HERE/go" && CGO_ENABLED=0 go build -buildvcs=false -o "$PROGRAMS/bench")
	one_id_a_request
	echo
	ceiling
}

in_scratch "${1:-everything}"
