#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A PostgreSQL that loses writes, under the real module. One guest plays three hosts in turn.

. "$(dirname "$0")/../../snowflaked/lib.sh"
disposable || skip_all 'it loads the module, and sets the clock'
. "$TOP/selftests/store/postgresql/server.sh"

# boot HOST MACHINE_ID: a new host, which draws into HOST.ids until it crashes.
boot()
{
	rm -rf /var/lib/snowflake /run/snowflaked
	load managed=1
	launch "$1" snowflaked --postgresql "$(conninfo server standby)" --machine-id "$2" --window 12
	id_of "$1"
	: >"$1.ids"
	launch draw sh -c "while [ ! -e ../$1/off ]; do snowflake gen -n 4096 >>../$1.ids; sleep 0.1; done"
	draws "$1"
}

has_over()
{
	(($(wc -l <"$1") > $2))
}

draws()
{
	soon has_over "$1.ids" $(($(wc -l <"$1.ids") + 20000))
}

crash()
{
	touch "$1/off"
	wait "$(<draw/pid)"
	rm draw/pid
	halt "$1" KILL || true
}

# loses COMMAND...: all that hosts a and b wrote. Host c takes b's machine id, with a clock that
# is behind.
loses()
{
	local before

	store_start
	pg_standby standby
	snowflake-ticket first --postgresql "$(conninfo server)"
	store_save
	pg_lag standby

	before=$((EPOCHSECONDS - 60))
	boot b 8
	crash b
	boot a 7
	"$@"
	logged a 'has gone back'
	draws a
	crash a
	date -s "@$before"
	boot c 8
	crash c

	sort -cnu a.ids
	cat b.ids c.ids | sort -cnu
	same "$(sort ./?.ids | uniq -d)" ''
	echo "# $(cat ./?.ids | wc -l) ids"
}

scenario 'no id repeats across a restore from a dump' loses store_restore
scenario 'nor across a failover to a standby that lagged' loses pg_fail_over standby
finish
