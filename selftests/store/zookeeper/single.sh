#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What is particular to ZooKeeper, with one server.

. "$(dirname "$0")/lib.sh"

# Each of these has paths of its own, so that they can share a server.
with_server()
{
	cp -r "$SHARED/server" .
	rm server/pid
	ADDRESS=$(zk_address server)
	STORE=(--zookeeper "$ADDRESS")
	"$@"
}

made_again()
{
	printf old | store_put /again/key
	probe_start server /again/key
	probes read old

	# The same version and the same value, in another znode.
	store_delete /again/key
	printf old | store_put /again/key
	probes 'swap ours' 'something else has changed'
	probes read old
	probes 'swap ours' written
	probes 'swap twice' written

	store_delete /again/key
	probes 'swap lost' 'something else has changed'
	same "$(store_get /again/key)" ''
}

lists_and_tells_time()
{
	local name before=$EPOCHSECONDS

	probe_start server /snowflake/many
	probe list
	same "$REPLY" 0
	for name in + 0 {100..165} 9 90 a; do
		store_put "/snowflake/many/$name" </dev/null
	done
	probe list
	same "$REPLY" 68
	probe clock
	((REPLY >= before && REPLY <= EPOCHSECONDS))
}

chroots()
{
	local path

	STORE=(--zookeeper "$ADDRESS/apps/ids")
	denied 'the chroot /apps/ids does not exist'
	store_put /apps/ids </dev/null
	same "$(ticket)" 1
	STORE=(--zookeeper "localhost:$(<server/port), $ADDRESS/apps/ids/")
	same "$(ticket)" 2
	same "$(store_get /apps/ids/snowflake/tickets/orders)" "$(counter_value orders 1 1 3)"
	for path in '' /identity /clock /tickets/orders; do
		same "$(znode owner "/apps/ids/snowflake$path")" 0
	done

	printf '%02000d' 0 | store_put /apps/ids/snowflake/tickets/orders
	denied 'does not begin with'
}

digests()
{
	STORE+=(--prefix /private)
	printf '\xef\xbb\xbfapp:se:cret\r\n' >right
	echo app:guess >wrong
	same "$(ticket --zookeeper-credentials right)" 1
	denied 'no permission for /private/' --zookeeper-credentials wrong
	fails grep guess err
	denied 'check zookeeper-credentials'
	contains "$(fails store_get /private/tickets/orders 2>&1)" 'not authenticated'
	echo app:se:cret >right
	same "$(ticket --zookeeper-credentials right)" 2
}

bad_settings()
{
	local list prefix

	for list in 127.0.0.1: :2181 127.0.0.1:0 127.0.0.1:65536 127.0.0.1:zk ::1:2181 '[::1'; do
		STORE=(--zookeeper "$list")
		denied 'is not a ZooKeeper server'
	done
	for list in "$ADDRESS/a,$ADDRESS/a" "$ADDRESS/a//b" "$ADDRESS/.." "zk://$ADDRESS"; do
		STORE=(--zookeeper "$list")
		denied 'is not of the form'
	done
	STORE=(--zookeeper "$ADDRESS")
	for prefix in ids /a//b /a/./b $'/a\nb'; do
		denied 'is not a path for ZooKeeper' --prefix "$prefix"
	done
	denied 'must name a file' --zookeeper-credentials missing
	denied 'exclude each other' --state .
}

reconnects()
{
	store_start
	probe_start server /key
	probes 'swap one' written
	store_stop
	store_resume
	probes 'swap two' written

	freeze "$(<server/pid)"
	probes read 'no answer within 3000 ms'
	store_stop
	probes read 'Connection refused'
	store_resume
	probes read two
}

# In namespaces of its own, whose name server takes queries and answers none.
hung_resolver()
{
	echo 'nameserver 127.0.0.1' >resolv.conf
	echo 'hosts: dns' >nsswitch.conf
	# shellcheck disable=SC2016 # for the inner shell
	RES_OPTIONS='timeout:30 attempts:5' unshare -rmn bash -ec '
		ip link set lo up
		mount --bind resolv.conf /etc/resolv.conf
		mount --bind nsswitch.conf /etc/nsswitch.conf
		socat -u UDP-RECV:53,bind=127.0.0.1 OPEN:/dev/null &
		trap "kill $!" EXIT
		until grep -q :0035 /proc/net/udp; do sleep 0.1; done
		! timeout 25 snowflake-ticket orders --zookeeper zk.test 2>err'
	contains "$(<err)" 'cannot resolve zk.test: the resolver does not answer'
}

left_out()
{
	MAKEFLAGS='' make -C "$TOP" -n ZOOKEEPER=no BUILD="$PWD" userspace >plan
	fails grep -e -lzookeeper -e 'zookeeper.*\.o' plan

	fails "$BUILD/selftests/store/zookeeper/ticket-without" orders "${STORE[@]}" 2>err
	contains "$(<err)" 'built without ZooKeeper'
}

all()
{
	SHARED=$PWD
	store_start
	scenario 'a znode that was made again is not the one that was read' with_server made_again
	scenario "a list has both its ends, and brings the server's time" with_server lists_and_tells_time
	scenario 'a chroot must exist, and holds only persistent znodes' with_server chroots
	scenario 'digest credentials keep others out' with_server digests
	scenario 'bad settings are refused' with_server bad_settings
	scenario 'a build without the client says so' with_server left_out
	if unshare -rmn true 2>/dev/null; then
		scenario 'a hung resolver has the time limit too' hung_resolver
	else
		skip 'a hung resolver has the time limit too' 'no namespaces'
	fi
	scenario 'a session is made again after a restart or a hang' reconnects
	finish
}

in_scratch all
