#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The daemon's settings, signs and state file, with a model of the module.

. "$(dirname "$0")/lib.sh"

STATE=(--state state --machine-id 7)

field()
{
	sed -n "s/^$1 //p" a/state
}

# has_window SECONDS: a new holder's first window is shorter than any used here.
has_window()
{
	[[ -e a/state ]] && (($(field mark_ms) - $(now_ms) >= $1 * 1000 - 20000))
}

# serve [OPTION...]: until it has a grant.
serve()
{
	daemon_start a "$@"
	logged a 'holding machine id'
	halt a
}

record_is_as_documented()
{
	configure a
	daemon_start a "${STATE[@]}"
	soon has_window 60
	halt a
	same "$(<a/state)" "$(record_body 7 "$(field start_ms)" "$(uname -n)" |
		sed "s/^holder.*/holder $(field holder)/; s/^mark_ms.*/mark_ms $(field mark_ms)/" |
		as_value 'snowflake-record 1')"

	record_body 9 1800000000123 web-1 | as_value 'snowflake-record 1' >a/state
	same "$(daemon_run a --state state --list)" \
		"MACHINE  HOLDER            MARK                      HOST
9        00000000000000ab  2027-01-15T08:00:00.123Z  web-1"
}

release_lowers_the_mark()
{
	configure a
	daemon_start a "${STATE[@]}" --window 3600
	soon has_window 3600
	refuses a 1 'another snowflaked is running' --state state --release
	refuses a 1 'another snowflaked is running' --state other --machine-id 8
	[[ ! -e a/other ]]
	halt a
	has_window 3600
	contains "$(daemon_run a --state state --release)" 'released machine id 7'
	(($(field mark_ms) <= $(now_ms) + 1))

	cp a/state before
	rm a/module
	contains "$(daemon_run a --state state --release)" 'holds no record'
	cmp a/state before
}

# refuses_state TEXT
refuses_state()
{
	cp a/state before
	refuses a 1 "$1" "${STATE[@]}"
	refuses a 1 "$1" --state state --release
	cmp a/state before
	[[ ! -e a/run/warning ]]
}

bad_state_is_left_alone()
{
	local good

	configure a
	good=$(record_body 7 1500000000000 | as_value 'snowflake-record 1')

	: >a/state
	refuses_state 'cannot use state: it is empty'
	head -c 200 /dev/zero >a/state
	refuses_state "does not begin with 'snowflake-record'"
	echo "${good:0:150}" >a/state
	refuses_state 'it is damaged'
	echo "${good/mark_ms 15/mark_ms 14}" >a/state
	refuses_state 'the checksum is wrong'
	record_body 7 -5 | as_value 'snowflake-record 1' >a/state
	refuses_state 'a field is malformed'
	record_body 1024 1500000000000 | as_value 'snowflake-record 1' >a/state
	refuses_state 'a field is out of range'
	echo 'snowflake-record 2' >a/state
	refuses_state 'newer than version 1'
	truncate -s 10M a/state
	refuses_state 'state is larger than 1024 bytes'

	echo "$good" >a/state
	rm a/module
	PRESET=1 refuses_state 'it is for the layout epoch_ms=1288834974657'

	rm a/state
	mkfifo a/state
	refuses a 1 'state is not a regular file' "${STATE[@]}"
}

damage_while_running()
{
	configure a
	daemon_start a "${STATE[@]}" --window 1
	logged a 'holding machine id 7'
	flock a/state.lock sh -c 'echo nonsense >a/state'
	warns a 'cannot use state'
	same "$(<a/state)" nonsense
	mv a/state a/state.bad
	calm a
	same "$(field machine_id)" 7
}

hung_write()
{
	configure a
	daemon_start a "${STATE[@]}" --window 1
	logged a 'holding machine id 7'
	{
		flock 9
		warns a 'a renewal is overdue'
	} 9<a/state.lock
	calm a
}

wrong_year()
{
	configure a
	record_body 7 8000000000000 | as_value 'snowflake-record 1' >a/state
	daemon_start a "${STATE[@]}"
	warns a 'the mark in state is 2223-07-06T14:13:20.000Z, too far ahead'
	halt a
	[[ ! -e a/run/warning ]]
	same "$(field start_ms)" 8000000000000

	mv a/state a/state.bad
	serve "${STATE[@]}"
}

links_are_followed()
{
	configure a
	ln -s ../disk/state a/state
	daemon_start a "${STATE[@]}" --window 1
	warns a 'state is a link to a file that does not exist'

	mkdir mounted
	record_body 7 1500000000000 | as_value 'snowflake-record 1' >mounted/state
	mv mounted disk
	calm a
	[[ -L a/state ]]
	same "$(field start_ms)" 1500000000000
}

ready_means_granted()
{
	configure a
	launch manager socat -u UNIX-RECV:socket STDOUT
	soon test -S manager/socket
	umask 077
	NOTIFY_SOCKET=../manager/socket daemon_start a --state $'missing\n/state' --machine-id 7
	warns a 'cannot open missing\x0a/state.lock'
	logged manager 'STATUS=cannot open'
	fails grep READY manager/log
	same "$(wc -l <a/run/warning)" 1
	same "$(stat -c %a a/run a/run/lock a/run/warning | xargs)" '755 644 644'

	mkdir a/$'missing\n'
	logged manager READY=1
	[[ ! -e a/run/warning ]]
}

# warned_again FILE: it has tried again since FILE was made.
warned_again()
{
	touch "$1"
	soon test a/run/warning -nt "$1"
}

retries_are_not_logged()
{
	configure a
	NOTIFY_SOCKET=nobody daemon_start a --state missing/state --machine-id 7 --window 1
	for _ in 1 2 3; do
		warned_again before
	done
	same "$(grep -c 'cannot open' a/log) $(grep -c 'cannot notify' a/log)" '1 1'

	# Another cause is news, though its errno value is the same.
	mkdir -p later/state.lock
	mv later a/missing
	PATIENCE=30 logged a 'Is a directory'
}

# due_after MS
due_after()
{
	(($(<a/run/due) > $1))
}

signs_of_life()
{
	configure a
	launch manager socat -u UNIX-RECV:socket STDOUT
	soon test -S manager/socket
	NOTIFY_SOCKET=../manager/socket WATCHDOG_USEC=30000000 daemon_start a "${STATE[@]}" --window 1
	logged a 'holding machine id 7'
	logged manager WATCHDOG=1

	kill -HUP "$(<a/pid)"
	soon due_after $(($(now_ms) + 2000))
	halt a
	[[ -e a/run/due ]]
	daemon_run a --state state --release
	[[ ! -e a/run/due ]]

	serve "${STATE[@]}"
	test "$(<a/run/due)" -le $(($(now_ms) + 30000))
}

configuration_as_people_write_it()
{
	local text path=$PWD/a/state

	mkdir a
	for text in "state=$path\nmachine-id=17\nwindow=90" \
		"\xef\xbb\xbfstate = $path\r\nmachine-id = 17\r\nwindow = 90\r\n\r\n" \
		"state = $path\rmachine-id = 17\rwindow = 90\r" \
		"# Ours\n\n\tSTATE\t=\t\"$path\"  # here\n; and\nMachine_ID = '017' \nwindow=\xc2\xa090" \
		"state = \xe2\x80\x9c$path\xe2\x80\x9d\nmachine_id = 0:17\nwindow = 90;"; do
		rm -f a/state
		printf '%b' "$text" >a/conf
		daemon_start a
		soon has_window 90
		halt a
		same "$(field machine_id)" 17
	done

	serve --machine-id 3:17
	same "$(field machine_id)" 113
}

# bad_file TEXT LINE...
bad_file()
{
	configure a "${@:2}"
	refuses a 2 "$1" --state state
}

bad_configuration()
{
	bad_file 'conf, line 2: unknown key' '' 'machine = 7'
	bad_file 'line 2: window is set twice' 'window = 5' 'window = 6'
	bad_file 'window has no value' 'window = # none'
	bad_file 'quote without its partner' 'prefix = "/a'
	bad_file 'machine-id and pool exclude each other' 'machine-id = 1' 'pool = 1-2'
	bad_file 'pool needs etcd' 'pool = 1-2'
	bad_file "window '5m' is not a whole number from 1 to 3600" 'window = 5m'
	bad_file "machine-id '1024' is not a whole number from 0 to 1023" 'machine-id = 1024'
	bad_file 'no machine id'

	printf '\xff\xfew\0' >a/conf
	refuses a 2 'save it as UTF-8'
	truncate -s 1T a/conf
	refuses a 2 'conf is larger than 65536 bytes'
	rm a/conf
	refuses a 2 'conf does not exist'
	[[ ! -e a/state ]]
}

# None of these gets as far as a connection.
bad_options()
{
	local url=http://127.0.0.1:0

	configure a
	refuses a 2 'state and etcd exclude each other' --state state --etcd "$url"
	refuses a 2 'etcd and zookeeper exclude each other' --etcd "$url" --zookeeper 127.0.0.1:0
	refuses a 2 'zookeeper-credentials needs zookeeper' --etcd "$url" --zookeeper-credentials conf
	refuses a 2 '--list and --release exclude each other' --list --release
	refuses a 2 'unexpected argument' 7
	refuses a 2 'is not a URL' --etcd 127.0.0.1:0
	refuses a 2 'is not https' --etcd "$url" --etcd-cacert conf
	refuses a 2 'cannot read the certificate: No such file' --etcd https://127.0.0.1:0 --etcd-cert nowhere
	refuses a 2 'conf must hold one line' --etcd "$url" --etcd-credentials conf
	refuses a 2 'prefix is longer than 256' --etcd "$url" --prefix "$(printf %0257d 0)"
	refuses a 2 "pool '9-3' ends before it starts" --etcd "$url" --pool 9-3
	refuses a 2 "pool '9' is not of the form" --etcd "$url" --pool 9
	refuses a 2 "the pool's end '1024'" --etcd "$url" --pool 0-1024
	refuses a 2 'set pool or machine-id' --etcd "$url"
}

# Each row is the cause, a line of the file, and options. None gets as far as a connection.
no_password_is_shown()
{
	local row url=127.0.0.1:1

	while IFS='|' read -ra row; do
		configure a "${row[1]}"
		refuses a 2 "${row[0]}" "${row[@]:2}" --list
		daemon_run a "${row[@]:2}" --list >out || fails grep secret out
	done <<-EOF
	line 1: it is not of the form KEY = VALUE|etcd http://me:secret@$url
	line 1: unknown key|etcd-credentials me:secret==
	line 1: unknown key|postgresql host=127.0.0.1 password=secret
	line 1: unknown key|postgres = host=127.0.0.1 password=secret
	line 1: etcd-key is not an absolute path|etcd-key = secret
	line 1: window must hold no password|window = 60 Password = secret
	line 1: etcd must hold no password|etcd = http://me:secret,1@$url
	line 1: zookeeper must hold no password|zookeeper = me:secret@$url
	is not a URL|etcd = http://me:1/secret@$url
	is not a URL|etcd = http://$url me:secret
	is not a ZooKeeper server|zookeeper = $url me:secret
	is not of the form|zookeeper = $url/ids me:secret
	has a port that is not a number|postgresql = postgresql://127.0.0.1:secret/ids
	unknown option '--pg'||--pg=host=127.0.0.1 password=secret
	unknown option '-p'||-psecret
	unexpected argument||--postgresql|host=127.0.0.1|password=secret
	unexpected argument||--kubernetes|https://me:secret@$url
	an option must hold no password||--state|postgresql://me:secret@$url/ids
	an option must hold no password||--config|host=127.0.0.1 password=secret
	etcd-credentials must name a file||--etcd|http://$url|--etcd-credentials|secret
	cannot read the key||--etcd|https://$url|--etcd-cert|conf|--etcd-key|secret
	EOF
}

scenario 'the record is as documented, and --list shows it' record_is_as_documented
scenario 'a second instance is refused; only --release lowers the mark, and only its own' release_lowers_the_mark
scenario 'a bad state file is refused by name and left alone' bad_state_is_left_alone
scenario 'so is one that is damaged under the daemon' damage_while_running
scenario 'a write that hangs is warned of' hung_write
scenario 'a mark in the wrong year is explained, and can be set aside' wrong_year
scenario 'a link is followed, and a dead one is not a fresh start' links_are_followed
scenario 'it warns until it has a grant, and only then is ready' ready_means_granted
scenario 'each cause of a failure is logged once, however often it retries' retries_are_not_logged
scenario 'it shows that it is alive, also after SIGHUP' signs_of_life
scenario 'a configuration file is read as people write it' configuration_as_people_write_it
scenario 'a bad one is refused, with its cause' bad_configuration
scenario 'so are bad options' bad_options
scenario 'no mistake puts a password into a message' no_password_is_shown
finish
