# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: containers and sandboxed services.

# contained OPTION VALUE COMMANDS: as nobody, with no capabilities and no network.
contained()
{
	podman run --rm --network none --user 65534 --cap-drop all "$1" "$2" \
		--rootfs /tmp/rootfs:O /busybox sh -c "$3"
}

two_containers()
{
	# shellcheck disable=SC2016 # the container expands it
	local loop='for i in $(/busybox seq 3000); do read id </dev/snowflake; echo $id; done' first

	install -D /bin/busybox /tmp/rootfs/busybox
	install -D -m 644 /usr/share/snowflake/cdi.json /etc/cdi/snowflake.json
	fails contained --env A=b 'read id </dev/snowflake'

	contained --device snowflake.local/device=ids "$loop" >one &
	first=$!
	contained --device /dev/snowflake:/dev/snowflake:r "$loop" >two
	wait $first
	same "$(sort -u one two | grep -cxE '[0-9]{19}')" 6000
	rm /etc/cdi/snowflake.json
}

mount_alone()
{
	contains "$(fails contained --volume /dev/snowflake:/dev/snowflake \
		'/busybox cat /dev/snowflake' 2>&1)" 'not permitted'
}

private_devices()
{
	local unit=/run/systemd/system/app.service

	printf '%s\n' '[Service]' Type=oneshot DynamicUser=yes PrivateDevices=yes \
		'ExecStart=/usr/bin/snowflake gen' >$unit
	systemctl daemon-reload
	fails systemctl start app

	install -D -m 644 /usr/share/snowflake/private-devices.conf $unit.d/snowflake.conf
	systemctl daemon-reload
	systemctl start app
	rm -r $unit $unit.d
}
