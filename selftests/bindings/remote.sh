#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In the native guest: curl and the four clients draw from two servers, beside local
# callers, while the server that they all use is killed.

. "$(dirname "$0")/probes.sh"
. "$HERE/../serve/lib.sh"
disposable || skip_all 'it loads the module, and turns io_uring off'

TOKEN=open-sesame
COUNT=2000

# draws LANGUAGE: of the four, only Python can fork without exec.
draws()
{
	echo "ids $COUNT"
	[[ $1 != python ]] || printf '%s\n' fork fork
	echo 'threads 2'
}

# script LANGUAGE: its probe's input. The pause lets the dead server's prefetched ids expire.
script()
{
	printf '%s\n' 'state twitter' "remote token=$TOKEN url=$FIRST url=$SECOND"
	draws "$1"
	soon test -e killed
	draws "$1"
	soon test -e expired
	echo "ids $COUNT"
}

with_curl()
{
	local url

	until [[ -e ended ]]; do
		for url in "$FIRST" "$SECOND"; do
			URL=$url ask '/v1/ids?count=100' -H "Authorization: Bearer $TOKEN" >answer &&
				cat answer && break
		done
		sleep 0.3
	done
}

locally()
{
	until [[ -e ended ]]; do
		snowflake gen -n 2000
		sleep 0.3
	done
}

# has_lines FILE COUNT
has_lines()
{
	(($(wc -l <"$1") >= $2))
}

through_a_kill()
{
	local language name job clients=() others=() wanted

	[[ -e /dev/snowflake ]] || modprobe snowflake machine_id=7
	echo $TOKEN >tokens
	start --token-file "$PWD/tokens"
	mv server first
	FIRST=$URL
	start --token-file "$PWD/tokens"
	SECOND=$URL

	for language in "${LANGUAGES[@]}"; do
		: >"$language.out"
		script "$language" | probe "$language" >"$language.out" &
		clients+=($!)
		soon has_lines "$language.out" 3
	done
	with_curl >curl.out &
	others+=($!)
	locally >local.out &
	others+=($!)
	soon test -s curl.out -a -s local.out

	halt first KILL || true
	touch killed
	sleep 1.1
	touch expired
	for job in "${clients[@]}"; do
		wait "$job"
	done
	touch ended
	for job in "${others[@]}"; do
		wait "$job"
	done

	for name in "${LANGUAGES[@]}" curl local; do
		grep -vxE 'stated|remote' "$name.out" | tr ' ,' '\n' >"$name.ids"
		same "$(sed -E '/^[0-9]{19}$/d' "$name.ids" | xargs)" ''
	done
	for language in "${LANGUAGES[@]}"; do
		wanted=$((3 * COUNT + 2 * 800))
		[[ $language != python ]] || wanted=$((wanted + 8))
		same "$language $(wc -l <"$language.ids")" "$language $wanted"
	done
	same "$(sort ./*.ids | uniq -d | wc -l)" 0
	echo "# $(cat ./*.ids | wc -l) ids"
}

# See guest.sh.
echo 2 >/proc/sys/kernel/io_uring_disabled
scenario 'no id repeats, through forks and a killed server' through_a_kill
finish
