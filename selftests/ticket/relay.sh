#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# relay.sh MODE PORT: passes one HTTP request from standard input to the etcd at
# PORT on loopback. A read is answered, and a write is not:
#
#   lose       the write is made
#   overtake   the write is dropped, and another client takes a number into ./rival
#   once       as lose, for the one write that finds and removes ./now. Until then
#              everything is answered, and the connection is kept.

read -r _ path _ || exit
while IFS=$': \r' read -r name value && [[ $name ]]; do
	[[ ${name,,} != content-length ]] || length=${value%$'\r'}
done
read -r -N "$length" body

forward()
{
	printf 'POST %s HTTP/1.0\r\nContent-Length: %s\r\n\r\n%s' "$path" "$length" "$body" |
		socat -t 60 - "TCP:127.0.0.1:$1,shut-none"
}

if [[ $1 == once ]]; then
	reply=$(forward "$2" | sed '1,/^\r$/d')
	[[ $path == */txn ]] && rm now 2>/dev/null && exit
	printf 'HTTP/1.1 200 OK\r\nContent-Length: %s\r\n\r\n%s' ${#reply} "$reply"
	exec "$0" "$@"
fi

case $path:$1 in
*/txn:lose)	forward "$2" >/dev/null ;;
*/txn:overtake)	snowflake-ticket orders --etcd "http://127.0.0.1:$2" >rival ;;
*)		forward "$2" ;;
esac
