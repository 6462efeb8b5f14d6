#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The four things that snowflake-reload asks of systemctl, for a guest without systemd.
# The service is what launch() would have started in $SCRATCH/a.

cd "$SCRATCH/a" || exit

case $1 in
is-active)
	[[ -s pid ]]
	;;
show)
	cat pid
	;;
stop)
	kill "$(<pid)"
	flock run.lock rm pid
	;;
start)
	: >log
	exec 8>run.lock
	flock 8
	snowflaked >>log 2>&1 9<&- &
	echo $! >pid
	until grep -q holding log; do
		[[ -d /proc/$! ]] || exit
		sleep 0.01
	done
	;;
esac
