# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In a fresh native guest each: what status tells a monitor.

disposable || skip_all 'it loads the module'

write_metrics=/usr/share/snowflake/write-metrics

metric()
{
	snowflake status --prometheus | sed -n "s/^snowflake_$1 //p"
}

# verdict STATUS TEXT
verdict()
{
	local line status=0

	line=$(snowflake status --check) || status=$?
	same $status "$1" && contains "$line" "$2"
}

unloading()
{
	local dir='/run/text files' layout

	mkdir "$dir"
	modprobe snowflake machine_id=7
	(umask 077 && $write_metrics "$dir")
	grep -x 'snowflake_health 0' "$dir/snowflake.prom"
	same "$(stat -c %a "$dir"/*)" 644
	fails grep daemon "$dir/snowflake.prom"

	# The layout that the host should have: none given, its own, and another epoch.
	for layout in :0 twitter:0 'twitter epoch_ms=1700000000000:1'; do
		$write_metrics "$dir" "${layout%:*}"
		grep -x "snowflake_health ${layout#*:}" "$dir/snowflake.prom"
	done

	modprobe -r snowflake
	$write_metrics "$dir"
	grep -x 'snowflake_health 2' "$dir/snowflake.prom"
	cp "$dir/snowflake.prom" unloaded

	snowflake status --json >json
	same "$(jq -c '[.health, .state, (.reason | contains("modprobe"))]' json)" \
		'["not issuing",null,true]'
}

failed_writes()
{
	local dir=/run/small status=0

	modprobe snowflake machine_id=7
	contains "$(fails $write_metrics $dir 2>&1)" "'$dir' is not one"

	mkdir $dir
	mount -t tmpfs -o size=4k none $dir
	$write_metrics $dir
	contains "$(fails $write_metrics $dir 2>&1)" 'No space left'
	same "$(ls $dir)" ''

	# What a killed run left, or a link, is not written through.
	echo kept >/run/other
	ln -s /run/other $dir/snowflake.prom.new
	$write_metrics $dir
	same "$(</run/other) $(ls $dir)" 'kept snowflake.prom'

	rm /usr/bin/snowflake
	PATH=/usr/bin $write_metrics $dir || status=$?
	same $status 127
	same "$(ls $dir)" ''
}

# load_with_days_left DAYS
load_with_days_left()
{
	end_ms=$((($(date +%s) + $1 * 86400) * 1000))
	modprobe snowflake machine_id=7 time_bits=36 epoch_ms=$((end_ms - (1 << 36)))
}

layout_end()
{
	local end_ms

	load_with_days_left 31
	verdict 0 healthy
	modprobe -r snowflake

	load_with_days_left 29
	verdict 1 'the layout ends within 30 days'
	contains "$(snowflake status)" "$(date -u -d @$((end_ms / 1000)) +%FT%T.000Z)"
	same "$(metric layout_end_timestamp_seconds)" $((end_ms / 1000)).000
	same "$(snowflake status --json | jq -c '[.end_ms, .machine_low, .worker_bits]')" \
		"[$end_ms,false,5]"
	modprobe -r snowflake

	modprobe snowflake machine_id=7 layout=sonyflake
	snowflake status | grep -E '^layout .*time.*sequence.*machine'
	snowflake status --json | jq -e .machine_low
}

start_daemon()
{
	snowflaked --state /run/state &
	daemon=$!
	eventually 60 up 1
}

up()
{
	same "$(metric daemon_up)" "$1"
}

daemon_faults()
{
	local daemon

	modprobe snowflake managed=1 machine_id=7
	start_daemon
	eventually 60 verdict 0 healthy
	snowflake status --prometheus >managed
	kill "$daemon"
	wait "$daemon"
	up 0
	verdict 0 healthy
	start_daemon
	verdict 0 healthy

	# Renewals are 10 s apart. The id clock follows a step, which saves the wait.
	kill -STOP "$daemon"
	date -s '+31 seconds'
	eventually 5 verdict 1 'snowflaked runs but has missed its renewals'
	up 1
	[[ $(metric daemon_overdue_seconds) != 0.000 ]]
	kill -CONT "$daemon"
	kill "$daemon"
	wait "$daemon"
	start_daemon
	eventually 60 verdict 0 healthy
	same "$(metric daemon_overdue_seconds)" 0.000

	kill -KILL "$daemon"
	date -s '+31 seconds'
	eventually 5 verdict 1 'snowflaked is not running'
	snowflake status --json | jq -e '.daemon_overdue_ms > 0 and (.daemon_up | not)'

	# Its files stay, but a module without managed=1 has no use for a daemon.
	modprobe -r snowflake
	modprobe snowflake machine_id=7
	verdict 0 healthy
}
