# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: the systemd units, but for the daemon's.

# The clock's service is a stand-in for chrony-wait.service, which ends on our word.
waits_for_the_clock()
{
	local unit=/run/systemd/system/clock-wait.service

	modprobe -r snowflake
	echo 'options snowflake machine_id=7 minor=243' >/etc/modprobe.d/snowflake.conf
	printf '%s\n' '[Unit]' Wants=time-sync.target Before=time-sync.target '[Service]' \
		Type=oneshot 'ExecStart=/bin/sh -c "until [ -e /run/set ]; do sleep 1; done"' >$unit
	systemctl enable snowflake-ready
	systemctl stop time-sync.target
	systemctl start --no-block clock-wait snowflake-ready
	sleep 5
	[[ ! -e /sys/module/snowflake ]]

	touch /run/set
	eventually 120 systemctl is-active snowflake-ready
	same "$(</sys/class/misc/snowflake/ids) $(</sys/class/misc/snowflake/dev)" '0 10:243'
	rm $unit
}

metrics()
{
	local dir=/var/lib/prometheus/node-exporter

	install -d -o user $dir
	systemctl enable --now snowflake-metrics.timer
	eventually 120 grep -sx 'snowflake_health 0' $dir/snowflake.prom
	modprobe -r snowflake
	eventually 120 grep -sx 'snowflake_health 2' $dir/snowflake.prom
	modprobe snowflake
	eventually 120 grep -sx 'snowflake_health 0' $dir/snowflake.prom

	# A failure is logged, and does not end the timer.
	rm -r $dir
	eventually 120 journalctl -u snowflake-metrics --grep 'is not one'
	install -d $dir
	eventually 120 grep -sx 'snowflake_health 0' $dir/snowflake.prom
	systemctl stop snowflake-metrics.{timer,service}
	rm -r $dir
}

two_tickets()
{
	echo 2 | socat -t 120 - UNIX:/run/snowflake-ticket/orders.sock | xargs
}

tickets()
{
	systemctl start snowflake-ticket@orders.socket
	same "$(two_tickets)" '1 2'
	systemctl stop snowflake-ticket@orders.service
	same "$(two_tickets)" '3 4'
	systemctl stop snowflake-ticket@orders.{socket,service}
}
