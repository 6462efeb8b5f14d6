#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Holds today's product to the promises of both releases. The parts run side by side, and
# CASE picks them by the start of their names, as in CASE='stores|first'.

# shellcheck source=selftests/rig/lib.sh
. "$(dirname "$0")/../rig/lib.sh"
# shellcheck source=selftests/rig/tap.sh
. "$RIG/tap.sh"
# shellcheck source=selftests/rig/released.sh
. "$RIG/released.sh"
# shellcheck source=selftests/release/mix.sh
. "$TOP/selftests/release/mix.sh"

# part NAME COMMAND...: starts a command that prints TAP.
part()
{
	[[ $1 =~ ^($only) ]] || return 0
	while (($(jobs -pr | wc -l) > $(nproc))); do wait -n || true; done
	parts+=("$1")
	{
		start=$SECONDS
		# A background job would ignore these signals, and its tests with it.
		(trap - INT QUIT; "${@:2}") && touch "$MIX/$1.passed"
		echo "# $1 took $((SECONDS - start)) s"
	} >"$MIX/$1.tap" 2>&1 </dev/null &
}

# in_guest COMMAND...: the first release's tests look for /job to tell that they are in one.
in_guest()
{
	KERNEL=native "$RIG/boot.sh" "touch /job; cd /run; ${*@Q}"
}

only=${CASE:-} parts=()
unset CASE
need_releases
FIRST=$(released $FIRST_RELEASE userspace .build/tests/{ioctl,layout,library,read}_test \
	.build/selftests/daemon/snowflaked-plain)
SECOND=$(released $SECOND_RELEASE userspace .build/selftests/snowflaked/snowflaked-plain \
	.build/tests/{{clock,grant,ioctl,layout,library,order,read,uring,wait,wide}_test,snowflake-example} \
	.build/bindings/trial/{python,java,node,oracle,revoke})
MIX=$BUILD/release
export BUILD FIRST SECOND MIX
make_mix
here=$TOP/selftests/release old=$MIX/selftests

# Their programs, and what those stored.
part programs in_guest "$here/programs.sh"
part databases "$here/databases.sh"
part stores "$here/stores.sh"
for server in daemon/etcd-server zookeeper/server kubernetes/store; do
	part "stores-${server%/*}" "$here/stores.sh" "$TOP/selftests/$server.sh"
done

# The second release's tests of its packages, its extension and its commands.
part packages-guest in_guest env BUILD="$MIX/.build" "$old/bindings/guest.sh"
part packages-host env BUILD="$MIX/.build" "$old/bindings/host.sh"
part postgresql-module "$old/postgresql/module.sh"
part postgresql-offline "$old/postgresql/offline.sh"
part command-guest in_guest "$old/cli/command-guest.sh"
for test in cli/{command,tables,times,match} scramble/scramble ticket/ticket; do
	part "command-${test#*/}" "$old/$test.sh" "$BUILD/bin"
done

# The tests of the module and the library.
for test in clock grant wait order uring read library layout wide; do
	part "second-$test" in_guest "$SECOND/.build/tests/${test}_test"
done
part second-shell in_guest env PATH="$MIX/selftests/rig:$SECOND/.build/tests:$PATH" \
	"$MIX/selftests/kernel/shell_test.sh"
for test in read layout; do
	part "first-$test" in_guest "$FIRST/.build/tests/${test}_test"
done
# That one wants the module to have the release's own version.
part second-ioctl in_guest "$SECOND/.build/tests/ioctl_test" -T info_describes_the_device
part first-ioctl in_guest "$FIRST/.build/tests/ioctl_test" -T info_describes_the_device
# That one takes the flag 2, which is now SNOWFLAKE_NONBLOCK, for an unknown one.
part first-library in_guest "$FIRST/.build/tests/library_test" -T each_failure_to_open_has_its_own_error
wait

for name in "${parts[@]}"; do
	sed 's/^/    /' "$MIX/$name.tap"
	check "$name" test -e "$MIX/$name.passed"
done
finish
