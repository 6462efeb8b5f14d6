#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kselftest.sh TREE: what "make install-selftests" gives, run as on a user's host.

. "$(dirname "$0")/../rig/lib.sh"
. "$RIG/tap.sh"

# results COMMANDS: in a guest that is not disposable, run those and then the tests.
results()
{
	KERNEL=native "$RIG/boot.sh" "unset SNOWFLAKE_TEST_DISPOSABLE; set -e; $1
		$tree/run_kselftest.sh >/tmp/log || true
		${2:-}
		grep -E '^(not )?ok' /tmp/log"
}

skips_without_a_module()
{
	local lines

	lines=$(results '' 'test ! -e /dev/snowflake')
	contains "$lines" 'loaded_test # SKIP'
	fails grep -v '^ok .* # SKIP' <<<"$lines"
}

leaves_a_loaded_module_alone()
{
	local lines facts='cd /sys/class/misc/snowflake; cat machine_id not_before_ms clock_steps'

	lines=$(results "modprobe snowflake machine_id=300 layout=sonyflake; ($facts) >/tmp/before" \
		"($facts) | cmp - /tmp/before")
	same "$(grep -v '# SKIP' <<<"$lines" | sed 's/^ok [0-9]* //')" 'selftests: snowflake: loaded_test'
}

fails_where_no_ids_flow()
{
	results 'modprobe snowflake managed=1' | grep '^not ok .* loaded_test'
}

tree=$1
check 'every test skips where there is no module' skips_without_a_module
check 'a loaded module is checked and left alone' leaves_a_loaded_module_alone
check 'a module that issues nothing fails' fails_where_no_ids_flow
finish
