#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make demo" runs in the guest.

set -e -o pipefail

show()
{
	printf '\nguest# %s\n' "$1"
	eval "$1"
}

rm /etc/modprobe.d/snowflake-guard.conf
show 'uname -r'
show 'modprobe snowflake machine_id=7'
show 'cat /dev/snowflake'
show 'snowflake gen -n 5 | tee batch  # one ioctl fetches them all'
show 'snowflake decode <batch'
show 'snowflake status'
