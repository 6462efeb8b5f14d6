#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2119 # ticket() needs no options
#
# store.sh SERVER: the daemon against any real backend, with a model of
# the module. SERVER is a shell file, such as etcd-server.sh, that sets STORE_NOUN and
# defines these. They run in a scratch directory, and start servers with launch().
#
#   store_start        a new, empty server; sets the array STORE_CONF to its settings
#   store_stop         ends it
#   store_resume       starts it again, with its data and its port
#   store_get KEY      prints the value, or nothing
#   store_put KEY      sets it from standard input
#   store_delete KEY
#   store_save         takes a snapshot
#   store_restore      goes back to it, and leaves the server running
#   store_start_other  optional: a second server that has nothing to do with the first;
#                      sets the array STORE_BOTH to settings that list both, in order

. "$(dirname "$0")/../ticket/lib.sh"
# shellcheck source=selftests/snowflaked/etcd-server.sh
. "${1:?usage: store.sh SERVER}"

# join HOST LINE...
join()
{
	configure "$1" "${STORE_CONF[@]}" "${@:2}"
	daemon_start "$1"
}

# record_of ID
record_of()
{
	store_get "$(machine_key "$1")"
}

# field ID NAME
field()
{
	record_of "$1" | sed -n "s/^$2 //p"
}

# beyond ID NAME MS
beyond()
{
	local value

	value=$(field "$1" "$2") && ((${value:-0} > $3))
}

# full_window ID: until then its holder could lose it within seconds.
full_window()
{
	soon beyond "$1" mark_ms $(($(now_ms) + 100000))
}

# renews ID
renews()
{
	soon beyond "$1" mark_ms "$(field "$1" mark_ms)"
}

pool_of_two()
{
	local id

	store_start
	join a 'pool = 4-5'
	id=$(id_of a)
	full_window "$id"
	join b 'pool = 4-5'
	same "$((id + $(id_of b)))" 9
	full_window $((9 - id))

	join c 'pool = 4-5' 'window = 12'
	warns c 'no machine id is free in the pool 4-5: 2 held'
	same "$(daemon_run c --list | awk '{ print $1, $4 }' | xargs)" \
		"MACHINE HOST 4 $(uname -n) 5 $(uname -n)"
	join d "machine-id = $id"
	warns d "machine id $id is held by $(uname -n) (holder $(field "$id" holder))"
	halt d

	halt a
	daemon_run a --release
	same "$(id_of c)" "$id"
	calm c
	fails grep 'gone back' ./?/log
}

pool_changes()
{
	store_start
	join a 'pool = 4-5'
	full_window "$(id_of a)"
	halt a
	join a 'pool = 8-9'
	soon grep -q 'holding machine id [89]' a/log
	fails grep 'gone back' a/log
}

record_is_taken()
{
	local theirs

	store_start
	join a 'machine-id = 7' 'window = 3'
	id_of a
	theirs=$(record_body 7 8000000000000 | as_value 'snowflake-record 1')
	soon store_put "$(machine_key 7)" <<<"$theirs"
	warns a 'machine id 7 is held by elsewhere'
	halt a
	contains "$(daemon_run a --release)" 'holds no record'
	same "$(record_of 7)" "$theirs"
}

many_pages()
{
	store_start
	configure . "${STORE_CONF[@]}"
	same "$("$TOOLS/crowd" conf 270 1 2>&1 >/dev/null)" ''
	join a 'pool = 0-270'
	same "$(id_of a)" 270
	same "$(daemon_run a --list | awk 'NR > 1 { print $1 }')" "$(seq 0 270)"
}

one_layout()
{
	store_start
	join a 'machine-id = 1'
	id_of a
	configure b "${STORE_CONF[@]}"
	PRESET=1 refuses b 1 'it is for the layout epoch_ms=1288834974657' --pool 0-9
	PRESET=1 refuses b 1 'it is for the layout epoch_ms=1288834974657' --machine-id 2
	same "$(record_of 2)" ''

	PRESET=1 daemon_start b --machine-id 1 --prefix /second/
	same "$(id_of b)" 1
	same "$(daemon_run b --list --prefix /second | wc -l)" 2
	same "$(daemon_run b --list --prefix /third | wc -l)" 1
}

one_count()
{
	local layout

	layout="$(record_body 0 0 | sed -n 1p) machine_count=16"
	store_start
	configure b "${STORE_CONF[@]}"
	COUNT=16 refuses b 2 'is not made of whole ranges' --pool 40-63
	refuses b 2 'is not made of whole ranges' --pool 48-64
	refuses b 2 "is not a multiple of the module's machine_count=16" --machine-id 49
	COUNT=16 join a 'pool = 48-63'
	logged a 'holding machine id 48-63 '
	contains "$(daemon_run b --list)" 48-63
	same "$(store_get /snowflake/layout)" "$(as_value 'snowflake-layout 1' <<<"$layout")"
	contains "$(record_of 48)" "$layout"

	configure c "${STORE_CONF[@]}"
	refuses c 1 "it is for the $layout," --pool 40-49
	refuses c 1 "it is for the $layout," --machine-id 48
	refuses c 1 "it is for the $layout," --machine-id 49
	same "$(record_of 49)" ''
}

# It is also a store as the first release left it: records, and no identity.
bad_records()
{
	store_start
	store_put "$(machine_key 0)" </dev/null
	printf %05000d 0 | store_put "$(machine_key 1)"
	echo 'snowflake-record 2' | store_put "$(machine_key 2)"
	record_body 9 1500000000000 | as_value 'snowflake-record 1' | store_put "$(machine_key 3)"
	record_body 4 1500000000000 | as_value 'snowflake-record 1' | store_put "$(machine_key 4)"

	configure a "${STORE_CONF[@]}"
	refuses a 1 "cannot use $(machine_key 3) in $STORE_NOUN: it is the record of another" --list
	same "$(store_get /snowflake/identity)" ''
	daemon_start a --pool 0-4
	same "$(id_of a)" 4
	same "$(field 4 start_ms)" 1500000000000

	configure b "${STORE_CONF[@]}"
	refuses b 1 'newer than version 1' --machine-id 2
	same "$(record_of 2)" 'snowflake-record 2'
	daemon_start b --pool 0-3
	warns b '0 held, 4 unreadable'
}

outage()
{
	local start

	store_start
	join a 'pool = 0-9' 'window = 6'
	start=$(field "$(id_of a)" start_ms)
	store_stop
	warns a "$STORE_NOUN failed"
	store_resume
	calm a
	same "$(field "$(id_of a)" start_ms)" "$start"
	fails grep 'gone back' a/log
}

never_joined()
{
	store_start
	store_start_other
	configure a "${STORE_BOTH[@]}" 'machine-id = 7' 'window = 3'
	daemon_start a
	warns a 'are not members of one cluster'
	store_stop
	warns a 'needs every endpoint'
	fails grep holding a/log
	halt a

	# With the first in use, the second never stands in for it, whoever asks.
	store_resume
	join b 'machine-id = 1'
	id_of b
	daemon_start a
	same "$(id_of a)" 7
	logged a 'will not be used'
	store_stop
	warns a 'it belongs to another cluster'
	configure c "${STORE_BOTH[@]}" 'machine-id = 7'
	daemon_start c
	warns c 'needs every endpoint'
	fails grep holding c/log
}

# Host a runs through the restore. Host b is new, and knows only what the store says.
restored()
{
	local lost

	store_start
	join a 'machine-id = 7' 'window = 6'
	id_of a
	store_save
	join gone 'machine-id = 8' 'window = 6'
	id_of gone
	renews 7
	halt gone
	lost=$(field 8 mark_ms)

	store_restore
	logged a 'has gone back'
	calm a
	join b 'machine-id = 8' 'window = 6'
	id_of b
	beyond 8 start_ms "$lost"
	contains "$(store_get /snowflake/identity)" 'setbacks 1'
	same "$(grep -c 'has gone back' a/log)" 1
}

empty_store()
{
	local key

	for key in /snowflake/identity /snowflake/layout "$(machine_key 7)"; do
		store_delete "$key"
	done
}

# The store's revision then passes that of the lost write.
delete_record()
{
	store_delete "$(machine_key 7)"
	same "$(elsewhere ticket) $(elsewhere ticket)" '1 2'
}

# lost_while_down COMMAND: no process sees the store both before and after that.
lost_while_down()
{
	local lost

	use_store
	join a 'machine-id = 7'
	id_of a
	halt a
	daemon_run a --release
	store_save
	daemon_start a
	full_window 7
	halt a
	# A reboot.
	rm -r a/module a/run
	lost=$(field 7 mark_ms)

	"$1"
	daemon_start a
	id_of a
	logged a 'has gone back'
	beyond 7 start_ms "$lost"
	soon beyond 7 mark_ms $(($(field 7 start_ms) + 299999))
	elsewhere denied 'run --repair'
	elsewhere ticket --repair 10
	same "$(elsewhere ticket)" 11
}

# The units of the daemon and of a counter keep their notes in one directory.
one_witness()
{
	use_store
	join a 'machine-id = 7'
	full_window 7
	halt a
	store_delete "$(machine_key 7)"
	ln -s lib a/snowflake
	XDG_STATE_HOME=$PWD/a denied 'run --repair'
	elsewhere ticket --repair 0

	# The daemon's memory shows the same loss, which is not counted again.
	daemon_start a
	id_of a
	same "$(elsewhere ticket)" 1
}

# as_of_0_3 COUNT TIME THROUGH TIME: the identity's count of rollbacks, and the last of those
# that release 0.3 took for a deletion, each with its time.
as_of_0_3()
{
	local id

	id=$(store_get /snowflake/identity | grep '^id ')
	printf '%s\n' "$id" 'started 1' "setbacks $1" "setback_ms $2" |
		as_value 'snowflake-identity 1' | store_put /snowflake/identity
	printf '%s\n' "$id" 'after 0' "through $3" "setback_ms $4" |
		as_value 'snowflake-deletions 1' | store_put /snowflake/deletions
}

old_deletions()
{
	use_store
	same "$(ticket)" 1
	as_of_0_3 1 5001 1 5001
	printf '%s\n' 'revision 1' 'value 00000000' | as_value 'snowflake-receipt 1' |
		store_put "/snowflake/made/machines/$(printf %019d 7)"
	same "$(ticket)" 2
	join a 'machine-id = 7'
	id_of a
	same "$(elsewhere ticket)" 3

	# A second one was announced and never counted, or a restore took its number.
	as_of_0_3 1 5001 2 6001
	same "$(elsewhere ticket)" 4
	as_of_0_3 2 6000 2 6001
	elsewhere denied 'run --repair'
}

# Its floor is from before the deletion, and the count of rollbacks has risen since.
old_deletion_hides_no_loss()
{
	local counter

	use_store
	same "$(ticket)" 1
	counter=$(store_get /snowflake/tickets/orders)
	same "$(ticket)" 2
	as_of_0_3 1 5001 1 5001
	store_put /snowflake/tickets/orders <<<"$counter"
	denied 'run --repair'
	elsewhere denied 'run --repair'
}

twins()
{
	local id

	store_start
	join a 'pool = 0-1' 'window = 60'
	id=$(id_of a)
	soon beyond "$id" mark_ms $(($(now_ms) + 30000))
	halt a
	cp -r a b
	daemon_start a
	id_of a
	daemon_start b
	logged b "giving up machine id $id"
	same "$(id_of b)" $((1 - id))

	halt a
	daemon_start a
	same "$(id_of a)" "$id"
}

scenario 'two hosts share a pool of two, and a third waits for a release' pool_of_two
scenario 'a host whose id has left the pool takes another' pool_changes
scenario 'a record that another has taken is not written' record_is_taken
scenario 'a pool of several pages is read whole' many_pages
scenario 'a prefix holds one layout' one_layout
scenario 'and one machine_count, in whole ranges' one_count
scenario 'a bad record costs one id, and is left alone' bad_records
scenario 'an outage is warned of, and is no rollback' outage
if [[ $(type -t store_start_other) ]]; then
	scenario 'servers that were never joined are not one store' never_joined
else
	skip 'servers that were never joined are not one store' 'it has one endpoint'
fi
scenario 'after a restore, a new host starts beyond the lost marks' restored
scenario 'so does a host that was down meanwhile, and tickets wait for a repair' lost_while_down store_restore
scenario 'the same if the store was emptied' lost_while_down empty_store
scenario 'or if one record was deleted' lost_while_down delete_record
scenario "a ticket program that shares the daemon's witness counts it once" one_witness
scenario 'a deletion that release 0.3 recorded leaves counters in use' old_deletions
scenario 'and hides no later loss' old_deletion_hides_no_loss
scenario 'of two hosts with one incarnation, one moves' twins
finish
