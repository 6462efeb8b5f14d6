#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What is particular to etcd, against a real one, with a model of the module.

. "$(dirname "$0")/lib.sh"
. "$TOP/selftests/snowflaked/server.sh"

# join HOST LINE...
join()
{
	configure "$1" "etcd = $ETCD" "${@:2}"
	daemon_start "$1"
}

# libcurl then sends the write again by itself, and etcd says that the key has changed.
connection_dies()
{
	local mark

	etcd_start 1
	launch relay socat -d -d "TCP-LISTEN:$((PORT + 1)),bind=127.0.0.1,fork" \
		"EXEC:$TOP/selftests/ticket/relay.sh once $PORT"
	logged relay listening
	ETCD=http://127.0.0.1:$((PORT + 1)) join a 'machine-id = 7' 'window = 6'
	id_of a
	touch relay/now
	soon test ! -e relay/now
	mark=$(stored 7)
	soon differs 7 "$mark"
	fails grep 'giving up' a/log
}

# differs ID RECORD
differs()
{
	[[ $(stored "$1") != "$2" ]]
}

# Before etcd come a port that is closed and a server that says yes to everything.
endpoints_in_turn()
{
	etcd_start 1
	join first 'machine-id = 1'
	id_of first
	printf 'HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}' >reply
	launch other socat -d -d "TCP-LISTEN:$((PORT + 2)),bind=127.0.0.1,fork" \
		'SYSTEM:cat ../reply; cat >/dev/null'
	logged other listening
	ETCD="http://127.0.0.1:$((PORT + 1)), http://127.0.0.1:$((PORT + 2)), $ETCD/" \
		join a 'machine-id = 7' 'window = 3'
	id_of a
	contains "$(stored 7)" 'machine_id 7'

	freeze "$(<etcd0/pid)"
	warns a 'timed out'
	warns a 'unexpected reply, HTTP 200'
	kill -CONT "$(<etcd0/pid)"
	calm a
}

certificates()
{
	etcd_start_tls
	certify other /CN=other

	join a 'machine-id = 1' "etcd-cacert = $PWD/ca.crt" "${CLIENT_CERT[@]}"
	same "$(id_of a)" 1
	join b 'machine-id = 2' "etcd-cacert = $PWD/other.crt" "${CLIENT_CERT[@]}"
	warns b 'SSL certificate problem'
	join c 'machine-id = 3' "etcd-cacert = $PWD/ca.crt"
	warns c 'etcd failed'
	same "$(daemon_run a --list | wc -l)" 2
}

# renewed_since LIST
renewed_since()
{
	local list

	list=$(daemon_run a --list) && [[ $list != "$1" ]]
}

passwords()
{
	local password='p:"# \é' text

	etcd_start 1 --bcrypt-cost 4 --auth-token-ttl 2
	ctl user add root:root
	ctl user grant-role root root
	ctl user add host --new-user-password "$password"
	ctl role add host
	ctl role grant-permission host --prefix readwrite /snowflake/
	ctl user grant-role host host

	echo "host:$password" >secret
	join a 'machine-id = 7' 'window = 21' "etcd-credentials = $PWD/secret"
	id_of a
	ctl auth enable
	# The token runs out between two renewals.
	logged etcd0 'invalid auth token'
	soon renewed_since "$(daemon_run a --list)"
	fails grep 'invalid auth token' a/log
	halt a

	for text in "host:$password" $'\xef\xbb\xbf'"host:$password"$'\r\n\r\n' \
		"  host : $password "$'\t\n' "'host:$password'" "\"host\":\"$password\""; do
		printf %s "$text" >secret
		soon daemon_run a --list
	done

	echo host:swordfish >secret
	daemon_start a
	warns a 'invalid user ID or password'
	fails grep swordfish a/log
	echo "host:$password" >secret
	calm a
}

any_prefix()
{
	etcd_start 1
	join a 'machine-id = 1' $'prefix = \'/"x" %s\\/\''
	id_of a
	contains "$(ctl get --keys-only --prefix /)" '/"x" %s\/machines/0000000000000000001'
	ctl put '/"x" %s\/machines/0000000000000000001/note' 'not ours'
	same "$(daemon_run a --list | wc -l)" 2
}

new_authority()
{
	etcd_start_tls
	join a 'machine-id = 1' 'window = 3' "etcd-cacert = $PWD/ca.crt" "${CLIENT_CERT[@]}"
	id_of a
	halt etcd0 KILL || true
	warns a 'etcd failed'
	make_certificates
	SCHEME=https etcd_member 0 "${SERVER_CERT[@]}"
	calm a
}

# hang.so never lets the look-up begin.
hung_resolver()
{
	configure a 'etcd = http://etcd.invalid:2379' 'machine-id = 1'
	launch a env "LD_PRELOAD=$TOOLS/hang.so" "$TOOLS/snowflaked" --config conf
	warns a 'Resolving timed out'
}

# calls METHOD: how many etcd has had.
calls()
{
	printf 'GET /metrics HTTP/1.0\r\n\r\n' | socat -t 60 - "TCP:127.0.0.1:$PORT,shut-none" |
		sed -n "s/^grpc_server_started_total{grpc_method=\"$1\".* //p"
}

# has_had METHOD COUNT
has_had()
{
	(($(calls "$1") >= $2))
}

logins_are_rare()
{
	local before began

	etcd_start 1 --bcrypt-cost 4 --quota-backend-bytes 1
	ctl user add root:root
	ctl user grant-role root root
	ctl auth enable

	echo root:root >secret
	join a 'machine-id = 7' 'window = 1' "etcd-credentials = $PWD/secret"
	warns a 'set --auto-compaction-retention'
	soon has_had Txn 10
	same "$(calls Authenticate)" 1
	halt a

	# It tries six times a second, and logs in after 2, 4, 8... seconds.
	echo root:wrong >secret
	before=$(calls Authenticate) began=$SECONDS
	daemon_start a
	warns a 'invalid user ID or password'
	soon has_had Authenticate $((before + 2))
	(($(calls Authenticate) - before <= 2 + (SECONDS - began) / 2))
	((SECONDS > began))
}

gateway_cannot_connect()
{
	etcd_start_tls -addext extendedKeyUsage=serverAuth
	join a 'machine-id = 1' "etcd-cacert = $PWD/ca.crt" "${CLIENT_CERT[@]}"
	warns a 'needs the usage clientAuth'
}

gateway_is_off()
{
	etcd_start 1 --enable-grpc-gateway=false
	join a 'machine-id = 1'
	warns a 'enable-grpc-gateway: true'
}

scenario 'a prefix may be any text' any_prefix
scenario 'endpoints are tried in turn, each for a limited time' endpoints_in_turn
scenario 'a write whose connection dies is not taken for a twin' connection_dies
scenario 'TLS, with certificates on both sides' certificates
scenario 'a password, however it was saved, and tokens that expire' passwords
scenario 'logins are not repeated for other refusals, and slow down' logins_are_rare
scenario 'the authority can be rotated' new_authority
scenario 'a resolver that hangs is given up on' hung_resolver
scenario 'a server certificate without clientAuth is named' gateway_cannot_connect
scenario 'so is a gateway that is off' gateway_is_off
finish
