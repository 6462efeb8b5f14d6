#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The build in a root that has only Debian's essential packages, gcc, make and libc's headers.

. "$(dirname "$0")/../rig/scenario.sh"
. "$RIG/debian.sh"

unpack_root()
{
	local packages

	apt_open bookworm amd64 "$1"
	packages=$(apt_closure '?essential' gcc make libc6-dev)
	# shellcheck disable=SC2086 # one word each
	apt_unpack "$1" $packages
	ln -s gcc "$1/usr/bin/cc"
}

if [[ ! ${BARE_ROOT:-} ]]; then
	BARE_ROOT=$(cached bare-root unpack_root) KERNEL=native LIMIT=1800 exec "$RIG/boot.sh" "${0@Q}"
fi
disposable || die "this would change the cache"
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")
tar -C "$BARE_ROOT" -xf "$BUILD/dev-snowflake-$version.tar.gz"
mount --bind /dev "$BARE_ROOT/dev"

inside()
{
	chroot "$BARE_ROOT" env -i -C "/dev-snowflake-$version" PATH=/usr/bin:/bin "$@" 2>&1
}

# ends_with_parts MAKE ARGUMENT...
ends_with_parts()
{
	local output

	output=$(inside make "$@") || { echo "$output"; return 1; }
	same "$(tail -n 8 <<<"$output" | sort)" "$(sort <<-EOF
	Left out etcd, which needs libcurl4-openssl-dev libjansson-dev.
	Left out kubernetes, which needs libcurl4-openssl-dev libjansson-dev.
	Left out postgresql-store, which needs libpq-dev.
	Left out zookeeper, which needs libzookeeper-st-dev.
	Left out snowflake-inspect, which needs libcsv-dev libjson-c-dev.
	Left out snowflake-scramble, which needs libssl-dev.
	Left out snowflake-serve, which needs libmicrohttpd-dev.
	Left out snowflake-ticket, which needs libevent-dev.
	EOF
	)"
}

installs()
{
	ends_with_parts install DESTDIR=/staged PREFIX=/usr
	same "$(find "$BARE_ROOT/staged" \( -name '*.service' -o -path '*/man1/*' \) -printf '%f\n' | sort | xargs)" \
		'snowflake-guard.service snowflake-metrics.service snowflake-ready.service snowflake.1 snowflaked.service'
}

gives_ids()
{
	inside cc -o ids userspace/examples/ids.c -I/staged/usr/include /staged/usr/lib/libsnowflake.a
	modprobe snowflake managed=1
	"$BARE_ROOT/staged/usr/sbin/snowflaked" --state /run/state --machine-id 7 &
	same $(($(inside ./ids | sed -n 1p) >> 12 & 1023)) 7
	kill $!
	wait $!
}

# The guest's own copy of the command must not stand in for this one.
command_and_reload()
{
	rm /usr/bin/snowflake
	PATH=$BARE_ROOT/staged/usr/bin:$BARE_ROOT/staged/usr/sbin:$PATH
	rmmod snowflake
	modprobe snowflake machine_id=7
	contains "$(snowflake-reload 2>&1)" 'loaded version'
	inside /staged/usr/bin/snowflake status | grep -x 'machine id *7 .*'
	same $(($(inside /staged/usr/bin/snowflake gen) >> 12 & 1023)) 7
	contains "$(fails inside /staged/usr/bin/snowflake decode 1)" 'install the package snowflake-inspect'
}

# lacks PACKAGE OPTION...
lacks()
{
	local output

	output=$(fails "$BARE_ROOT/staged/usr/sbin/snowflaked" "${@:2}" 2>&1)
	contains "$output" 'built without'
	contains "$output" "$1"
}

lacks_stores()
{
	lacks libcurl4-openssl-dev --etcd http://127.0.0.1:2379
	lacks libcurl4-openssl-dev --kubernetes
	lacks libpq-dev --postgresql 'host=127.0.0.1 dbname=ids'
	lacks libzookeeper-st-dev --zookeeper 127.0.0.1:2181
}

strict()
{
	contains "$(fails inside make STRICT=1)" 'Cannot build snowflake-ticket, which needs libevent-dev.'
	same "$(inside make STRICT=1 WITHOUT="$(echo etcd kubernetes postgresql-store zookeeper snowflake-{inspect,scramble,serve,ticket})")" ''
}

check 'make succeeds, and ends with the parts left out' ends_with_parts -j2
check 'so does make install, without their units and manuals' installs
check 'its library and its daemon give ids' gives_ids
check 'its command and snowflake-reload work, and decode says what to install' command_and_reload
check 'the daemon names what it lacks for each shared store' lacks_stores
check 'STRICT=1 makes a missing part an error, unless WITHOUT names it' strict
finish
