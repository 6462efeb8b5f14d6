# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the caller reads the variables
#
# Debian's ZooKeeper on loopback, for scripts that have read ../../snowflaked/lib.sh, and as
# a kind of server for ../../snowflaked/store.sh. The package of its jars has no service.

JARS=${ZOOKEEPER_CLASSPATH:-/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar}
[[ -e ${JARS%%:*} ]] || die "these tests need libzookeeper-java, or ZOOKEEPER_CLASSPATH"

STORE_NOUN=ZooKeeper

# zk_configure DIRECTORY PORT [LINE...]
zk_configure()
{
	mkdir -p "$1/data"
	echo "$2" >"$1/port"
	# Only processes die here, so it need not wait for a busy disk.
	printf '%s\n' dataDir=data clientPortAddress=127.0.0.1 "clientPort=$2" forceSync=no \
		admin.enableServer=false preAllocSize=64 maxClientCnxns=0 "${@:3}" >"$1/zoo.cfg"
}

# zk_launch DIRECTORY
zk_launch()
{
	launch "$1" java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m \
		-Dzookeeper.jmx.log4j.disable=true -cp "$JARS" \
		org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg
}

# zk_address DIRECTORY
zk_address()
{
	echo "127.0.0.1:$(<"$1/port")"
}

# zk_is DIRECTORY MODE: standalone, leader or follower, as a regular expression.
zk_is()
{
	echo srvr | socat -t 5 - "TCP:$(zk_address "$1"),shut-none" 2>/dev/null | grep -E "^Mode: ($2)" >/dev/null
}

# zk_start DIRECTORY: a new, single server.
zk_start()
{
	find_ports
	zk_configure "$1" "$PORT"
	zk_launch "$1"
	soon zk_is "$1" standalone
}

# znode COMMAND PATH...: see znode.c.
znode()
{
	"$BUILD/selftests/store/zookeeper/znode" "$(zk_address server)" "$@"
}

store_start()
{
	zk_start server
	STORE_CONF=("zookeeper = $(zk_address server)")
}

store_start_other()
{
	zk_start other
	STORE_BOTH=("zookeeper = $(zk_address server),$(zk_address other)")
}

store_stop()
{
	halt server KILL || true
}

store_resume()
{
	zk_launch server
	soon zk_is server standalone
}

store_get()
{
	znode get "$1"
}

store_put()
{
	znode put "$1"
}

store_delete()
{
	znode delete "$1"
}

# It has written what it has acknowledged, so a copy of its files is a backup.
store_save()
{
	rm -rf server/saved
	cp -r server/data server/saved
}

store_restore()
{
	store_stop
	rm -r server/data
	cp -r server/saved server/data
	store_resume
}
