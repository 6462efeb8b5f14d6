#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Tickets from memory, beside a reservation for each and beside PostgreSQL. All runs
# natively on this machine, and etcd and PostgreSQL both sync to the scratch directory.

# shellcheck source=selftests/ticket/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/snowflaked/server.sh
. "$TOP/selftests/snowflaked/server.sh"

RUN_S=${RUN_S:-3}

# It listens on a socket alone, and will not run as root.
postgres_start()
{
	local bin user=()

	bin=$(pg_config --bindir)
	mkdir postgres
	if ((EUID == 0)); then
		chmod o+x .
		chown nobody postgres
		user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	fi
	"${user[@]}" "$bin/initdb" --no-sync -A trust -U bench postgres/data >/dev/null
	launch postgres "${user[@]}" "$bin/postgres" -D data -k "$PWD/postgres" -c listen_addresses=
	logged postgres 'ready to accept connections'
	DATABASE="host=$PWD/postgres user=bench dbname=postgres"
	# By default every 32nd call waits for the disk. With a cache, almost none does.
	"$bin/psql" -qX -d "$DATABASE" -c 'CREATE SEQUENCE orders' \
		-c 'CREATE SCHEMA cached CREATE SEQUENCE orders CACHE 1000000'
}

# row TITLE WAY ADDRESS CLIENTS COUNT: sets RATE.
row()
{
	local figures median p99

	figures=$(bench "${@:2}" "$RUN_S" 2>errors) || die "$(tail -n 1 errors)"
	read -r RATE median p99 <<<"$figures"
	printf '  %-44s %12s %10s %10s\n' "$1" "$RATE" "$median" "$p99"
}

# compare TITLE CLIENTS COUNT
compare()
{
	local ours plain

	row "$1: --serve" socket a/socket "${@:2}"
	ours=$RATE
	row "$1: nextval" nextval "$DATABASE" "${@:2}"
	plain=$RATE
	row "$1: nextval, CACHE 1000000" nextval "$DATABASE options=-csearch_path=cached" "${@:2}"
	awk -v a="$ours" -v b="$plain" -v c="$RATE" \
		'BEGIN { printf "    %.2f times nextval, %.2f times with the cache\n", a / b, a / c }'
}

all()
{
	etcd_start 1
	postgres_start
	STORE=(--etcd "$ETCD")
	serve a

	printf '%-46s %12s %10s %10s\n' 'snowflake-ticket, native' 'a second' 'median, us' 'p99, us'
	compare 'one at a time' 1 1
	row 'one at a time: a reservation for each' etcd "$ETCD" 1 1
	compare '8 clients' 8 1
	compare '100 a request' 1 100
	printf '  %-44s %12s\n' "the server's reservations" "$(grep -c reserved a/log)" \
		'its peak resident memory, kB' "$(awk '/^VmHWM/ { print $2 }' "/proc/$(<a/pid)/status")"
	halt postgres INT
}

in_scratch all
