#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The suites of every shared store, on the oldest and the newest series, from conda-forge.

. "$(dirname "$0")/../../postgresql/server.sh"
. "$RIG/tap.sh"
command -v micromamba >/dev/null || skip_all 'it needs micromamba'

# suite SERIES SCRIPT
suite()
{
	PG_CONFIG=$WORK/$1/bin/pg_config "$TOP/selftests/$2" "$TOP/selftests/store/postgresql/server.sh" |
		grep -v '^ok'
}

make_work
for n in ${SERIES:-14 18}; do
	check "PostgreSQL $n is there" fetch_series "$n"
	check "PostgreSQL $n: the daemon" suite "$n" snowflaked/store.sh
	check "PostgreSQL $n: tickets" suite "$n" ticket/shared.sh
	check "PostgreSQL $n: what is particular" suite "$n" store/postgresql/particular.sh
done
finish
