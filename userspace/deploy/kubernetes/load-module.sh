#!/bin/sh
# SPDX-License-Identifier: MIT
#
# snowflake-load-module [PARAMETER...]: the DaemonSet's first step. It loads the
# node's own module, from the node's /lib/modules and with its /etc/modprobe.d.

die()
{
	echo "snowflake-load-module: $*" >&2
	exit 1
}

if [ -d /sys/module/snowflake ]; then
	# Its machine id may be in no record of the cluster, so the plugin must not start.
	! snowflake status --prometheus | grep -qx 'snowflake_daemon_up 1' ||
		die "another snowflaked is running on node $(uname -n); disable snowflaked.service"
	echo "the module is already loaded, and keeps its parameters"
	exit
fi

modinfo snowflake >/dev/null 2>&1 ||
	die "node $(uname -n) has no snowflake module for Linux $(uname -r);" \
		"install snowflake-dkms and that kernel's headers on the node"
# The node's rule for snowflake-guard names a program that is not in this image.
modprobe --ignore-install snowflake "$@" ||
	die "node $(uname -n) refused the module; its kernel log (dmesg) says why"
echo "loaded the module with: $*"
