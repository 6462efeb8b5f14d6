#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The alert rules, and the metrics that they read from a real module and daemon.

. "$(dirname "$0")/../../rig/scenario.sh"
. "$RIG/debian.sh"

here=$TOP/selftests/deploy/monitoring
alerts=$TOP/userspace/deploy/monitoring/alerts.yml
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Only unpacked: to install it would start a server.
unpack_prometheus()
{
	apt_open bookworm "$(dpkg --print-architecture)" "$1"
	apt_unpack "$1" prometheus
}

each_alert_is_tested_and_documented()
{
	local name

	# "make lint" checks where the links lead.
	same "$(grep -c 'runbook_url: .*/runbook.md#' "$alerts")" "$(grep -c -- '- alert:' "$alerts")"
	while read -r name; do
		grep -qw "$name" "$here/alerts_test.yml" || die "$name has no test"
		grep -qw "$name" "$TOP/docs/operating/monitoring.md" || die "$name is not in the manual"
	done < <(sed -n 's/.*- alert: //p' "$alerts")
}

in_guest()
{
	KERNEL=native WRITABLE=$scratch "$RIG/boot.sh" \
		"set -eE -o pipefail; . ${RIG@Q}/tap.sh; . ${here@Q}/guest.sh; cd ${scratch@Q}
		 trap 'echo \"failed: \$BASH_COMMAND\"' ERR; $1"
}

real_metrics()
{
	local name

	promtool check metrics <"$scratch/unloaded"
	promtool check metrics <"$scratch/managed"
	while read -r name; do
		grep -q "^${name}[ {]" "$scratch/managed" || die "nothing exports $name"
	done < <(grep -o 'snowflake_[a-z_]*' "$alerts")
}

PATH=$(cached prometheus unpack_prometheus)/usr/bin:$PATH

check 'the rules are valid' promtool check rules --lint-fatal "$alerts"
check 'each alert fires when it should, and only then' promtool test rules "$here/alerts_test.yml"
check 'each has a test, a place in the manual and a link to the runbook' each_alert_is_tested_and_documented
check 'unloading the module replaces a healthy file' in_guest unloading
check 'a failed write leaves no file' in_guest failed_writes
check "status shows a layout's order and end, and is degraded near it" in_guest layout_end
check 'a dead or stopped daemon is degraded, and a restart is not' in_guest daemon_faults
check 'promtool accepts the metrics, and the rules use no others' real_metrics
finish
