# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the guests expand what is quoted
#
# A scenario of daemon-faults: guests that run snowflake-serve, and clients on this machine.
# Guest N is reached through loopback port PORT + 1 + N, which QEMU forwards.

serving_url()
{
	echo "http://127.0.0.1:$((PORT + 1 + $1))"
}

plan_serving()
{
	plan_network 1
	NETWORK[1]+=",hostfwd=tcp:127.0.0.1:$((PORT + 1 + $1))-10.0.2.15:7569"
}

# start_serving NAME NUMBER SKEW
start_serving()
{
	plan_serving "$2"
	join "$1" "$3" '--pool 0-3 --window 30'
	on "$1" 'echo secret >/tmp/tokens' \
		'snowflake-serve --listen 10.0.2.15:7569 --token-file /tmp/tokens --trusted-network 2>>/tmp/log &'
	draws "$1"
}

# start_curl NUMBER: only whole answers count.
start_curl()
{
	launch "curl$1" bash -c 'while sleep 0.2; do
		curl -sf --noproxy "*" -m 10 -X POST -H "Authorization: Bearer secret" \
			"$0/v1/ids?count=5000" >answer && cat answer >>ids
	done' "$(serving_url "$1")"
}

# The Python package, which moves on from a server that fails.
start_package()
{
	launch "$1" env PYTHONPATH="$BUILD/bindings/trial/python" no_proxy='*' /usr/bin/python3 -c '
import sys, time, devsnowflake
devsnowflake.configure(layout="twitter", url=sys.argv[1:], token="secret")
with open("ids", "a") as ids:
    while True:
        try:
            print(*devsnowflake.next_ids(500), sep="\n", file=ids, flush=True)
        except OSError as error:
            print(error, flush=True)
        time.sleep(0.05)' "${@:2}"
}

has_more_than()
{
	(($(wc -c <"$1/ids") > $2))
}

# are_served CLIENT...: each gets over 10,000 more ids, from now.
are_served()
{
	local client

	for client; do
		touch "$client/ids"
		soon has_more_than "$client" $(($(wc -c <"$client/ids") + 200000))
	done
}

remote_clients()
{
	local client

	etcd_start 1
	start_serving a 0 3
	start_serving b 1 -4
	start_curl 0
	start_curl 1
	start_package first "$(serving_url 0)" "$(serving_url 1)"
	start_package second "$(serving_url 1)" "$(serving_url 0)"
	are_served curl0 curl1 first second

	on a 'date -s @$((EPOCHSECONDS - 3600))'
	on b 'date -s @$((EPOCHSECONDS + 5))'
	are_served curl0 curl1

	guest_snapshot b "$SCRATCH/snapshot"
	plan_serving 2
	clone c "${NETWORK[@]}"
	start_curl 2
	are_served curl1 curl2
	keeps_drawing c
	(($(machine_of c) != $(machine_of b)))
	guest_kill c

	guest_kill a
	echo >>a.ids
	are_served first second

	halt etcd0 KILL || true
	on b 'warns "etcd failed"'
	soon grep -q 'no valid grant' first/log
	etcd_member 0
	start_serving a 0 -20
	are_served curl0 curl1 first second

	for client in curl? first second; do
		halt "$client" || true
		# The last line may be torn.
		sed '$d' "$client/ids"
	done >all
	{ drawn a; drawn b; } | cut -d ' ' -f 1 >>all
	same "$(sort -n all | uniq -d | head)" ''
	echo "# $(wc -l <all) ids, all distinct"
}
