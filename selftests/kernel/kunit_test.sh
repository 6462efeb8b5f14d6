#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs the KUnit suites and prints their KTAP, since loading them succeeds even
# when they fail.

PATH=${0%/*}:$PATH . tap.sh
disposable || skip_all 'it loads a module, and SNOWFLAKE_TEST_DISPOSABLE is not 1'

if ! modinfo snowflake_kunit >/dev/null 2>&1; then
	# Stock kernels have no KUnit, and the others must.
	grep -q ' kunit_try_catch_run$' /proc/kallsyms && exit 1
	printf '1..1\nok 1 KUnit # SKIP not in this kernel\n'
	exit
fi

lines=$(dmesg | wc -l)
modprobe snowflake_kunit && rmmod snowflake_kunit || exit
log=$(dmesg | tail -n "+$((lines + 1))" | sed 's/^\[[ 0-9.]*\] //')

# Kernels differ in whether they plan and number the suites, so do that here.
awk '/^ok|^not ok/ { sub(/ok [0-9]+/, "ok " ++suites); print } /^ / { print }' <<<"$log"
echo 1..5
(($(grep -c '^ok' <<<"$log") == 5)) && ! grep -q '^ *not ok' <<<"$log"
