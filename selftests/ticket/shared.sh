#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# shared.sh SERVER-FILE: snowflake-ticket on a real shared store, which hangs, goes back
# and is listed together with another. The file is one for ../snowflaked/store.sh.

. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/snowflaked/etcd-server.sh
. "$1"

races()
{
	use_store
	race
	same "$(store_get /snowflake/tickets/orders)" \
		"$(counter_value orders 1 1 $(($(sort -n racer? | tail -n 1) + 1)))"
	denied 'cannot change' --step 2

	same "$(ticket --prefix /ids) $(ticket --prefix /ids/)" '1 2'
	echo nonsense | store_put /bad/tickets/orders
	denied 'does not begin with' --prefix /bad

	# As the release left it: a counter, and no identity.
	counter_value orders 1 1 500 | store_put /old/tickets/orders
	same "$(ticket --prefix /old)" 500
}

outage()
{
	local pid pids

	use_store
	pid=$(cat ./*/pid)
	serve a --batch 100
	same "$(ask a 1)" 1
	# A server may have a process for each client.
	mapfile -t pids < <(echo "$pid"; pgrep -P "$pid" || true)
	for pid in "${pids[@]}"; do
		freeze "$pid"
	done
	same "$(ask a 99)" "$(seq -s ' ' 2 100)"
	contains "$(ask a 1)" "error: no number within 5 s: $STORE_NOUN"
	kill -CONT "${pids[@]}"
	soon answers a 1 '^[0-9]+$'
	contains "$(<a/log)" 'can be used again'

	# Nor is a server that comes and goes, or a rival that gives back, a rollback.
	serve b
	ask b 1 >last
	halt b
	same "$(ticket)" $(($(<last) + 1))
	halt a
	contains "$(<a/log)" 'the counter has moved since'
	fails grep 'went back' a/log b/log
}

never_joined()
{
	use_store
	store_start_other
	use_settings "${STORE_BOTH[@]}"
	elsewhere denied 'are not members of one cluster'

	# The daemon's records, from before identities, put a server in use as counters do.
	record_body 7 0 | as_value 'snowflake-record 1' | store_put "/old/machines/$(printf %019d 7)"
	same "$(elsewhere ticket --prefix /old 2>err)" 1
	contains "$(<err)" 'will not be used'
}

restored()
{
	use_store
	same "$(ticket) $(snowflake-ticket photos "${STORE[@]}")" '1 1'
	store_save
	same "$(ticket -n 2 | xargs)" '2 3'
	store_restore
	# Other writes carry the store past the revision that we knew.
	for _ in {1..12}; do
		elsewhere snowflake-ticket noise "${STORE[@]}"
	done

	# One host knows, and then all are told, about every counter.
	denied 'went back'
	elsewhere denied 'run --repair'
	COUNTER=photos elsewhere denied 'run --repair'
	COUNTER=unheard-of elsewhere denied 'run --repair'

	# A client that has not heard is no repair.
	counter_value orders 1 1 3 | store_put /snowflake/tickets/orders
	elsewhere denied 'run --repair'

	same "$(ticket --repair 3)" ''
	same "$(ticket) $(elsewhere ticket)" '4 5'
	COUNTER=photos denied 'run --repair'
}

# The counter's revision is then higher than this host knew, and its value lower.
restored_and_used()
{
	use_store
	same "$(ticket)" 1
	store_save
	ticket -n 1000 --range
	store_restore
	for _ in {1..12}; do
		elsewhere ticket
	done
	denied "this host's was 1001"
	elsewhere denied 'run --repair'
	elsewhere ticket --repair 20
	same "$(ticket)" 1002
}

restored_after_a_kill()
{
	use_store
	same "$(elsewhere ticket)" 1
	store_save
	serve a --batch 100
	ask a 90 >/dev/null
	soon grep -q 'reserved 102 to' a/log
	halt a KILL || true
	store_restore
	for _ in {1..12}; do
		elsewhere ticket
	done
	denied 'went back'
}

emptied()
{
	use_store
	same "$(ticket)" 1
	store_delete /snowflake/tickets/orders
	store_delete /snowflake/identity
	denied 'went back'
	elsewhere denied 'run --repair'
	ticket --repair 1
	same "$(ticket)" 2
}

restored_under_server()
{
	use_store
	same "$(elsewhere ticket)" 1
	store_save
	# It has no directory in which to note its writes.
	XDG_STATE_HOME=/dev/null serve a
	same "$(ask a 2)" '2 3'
	store_restore

	logged a "this host's was 1001"
	contains "$(ask a 1)" 'error: no number from the counter: the store went back'
	elsewhere denied 'run --repair'

	# Too low, which the server knows.
	elsewhere ticket --repair 1
	soon answers a 1 '^1002$'
	halt a
	same "$(elsewhere ticket)" 1003
}

scenario "$STORE_NOUN: racing processes get distinct numbers" races
scenario "$STORE_NOUN: a server outlasts an outage" outage
scenario "$STORE_NOUN: two stores in one list give no number twice" never_joined
scenario "$STORE_NOUN: a restored store gives no number until it is repaired" restored
scenario "$STORE_NOUN: nor does one that others have used since" restored_and_used
scenario "$STORE_NOUN: also if the server that knew was killed" restored_after_a_kill
scenario "$STORE_NOUN: nor does one that was emptied" emptied
scenario "$STORE_NOUN: a server drops its numbers when the store goes back" restored_under_server
finish
