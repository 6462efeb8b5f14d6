# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: installing, upgrading and removing.

user_id()
{
	runuser -u user -- cat /dev/snowflake
}

is_machine_7()
{
	same $(($1 >> 12 & 1023)) 7
}

leftovers()
{
	find / -xdev \( -path /payload -o -path /tmp -o -path /home -o -path /var/log \) -prune -o \
		-iname '*snowflake*' -print | sort
}

packages()
{
	leftovers >/root/before
	dpkg -i /payload/*.deb
	contains "$(dkms status snowflake)" "$(uname -r), x86_64: installed"
	[[ ! -e /sys/module/snowflake ]]
	fails modprobe snowflake
	same "$(fails systemctl is-enabled snowflaked snowflake-ready snowflake-metrics.timer |
		uniq)" disabled
}

first_ids()
{
	modprobe snowflake machine_id=7
	is_machine_7 "$(user_id)"
	runuser -u user -- snowflake status --check
}

# Nobody has enabled the unit.
guard_starts()
{
	eventually 120 systemctl is-active snowflake-guard
	rmmod snowflake
	eventually 120 fails systemctl is-active snowflake-guard
	modprobe snowflake machine_id=7
	eventually 120 systemctl is-active snowflake-guard
	(($(</sys/class/misc/snowflake/offset_ns) < 100000000))
	runuser -u user -- snowflake status | grep -x 'guarded *yes'
}

# As early as a module can be loaded, and on whatever the hardware clock says.
load_at_boot()
{
	echo 'options snowflake machine_id=7 minor=243' >/etc/modprobe.d/snowflake.conf
	echo snowflake >/etc/modules-load.d/snowflake.conf
	user_id >/root/last
}

rises_above_the_last()
{
	eventually 120 systemctl is-active snowflake-guard
	(($(user_id) > $(</root/last)))
	snowflake status | grep -x 'guarded *yes'
}

# A running guard keeps its mark 25 s ahead or more, and the shutdown has brought it down.
after_a_clean_reboot()
{
	local ended

	rises_above_the_last
	ended=$(journalctl -b -1 -u snowflake-guard -n 1 -q -o short-unix | cut -d . -f 1)
	(($(sed -n 's/^start_ms //p' /var/lib/snowflake/state) / 1000 < ended + 10))
	snowflake status --check
}

after_a_power_cut()
{
	rises_above_the_last
	same "$(</sys/class/misc/snowflake/state)" ahead
	date -s '+3700 seconds'
	snowflake status --check
	rm /etc/modules-load.d/snowflake.conf
}

one_group()
{
	local rules=/etc/udev/rules.d/60-snowflake.rules

	groupadd ids
	sed '/^SUBSYSTEM/s/MODE="0444"/GROUP="ids", MODE="0440"/' \
		/usr/lib/udev/rules.d/60-snowflake.rules >$rules
	udevadm control --reload
	udevadm trigger --settle /dev/snowflake
	fails user_id
	usermod -aG ids user
	is_machine_7 "$(user_id)"

	rm $rules
	udevadm control --reload
	udevadm trigger --settle /dev/snowflake
	same "$(stat -c %a /dev/snowflake)" 444
}

daemon()
{
	local grant

	modprobe -r snowflake
	sed -n 's/^#\(options.*managed=1 machine_id=\)N/\17/p' /usr/share/snowflake/modprobe.conf \
		>/etc/modprobe.d/snowflake.conf
	systemctl enable --now snowflaked
	is_machine_7 "$(user_id)"
	systemctl restart snowflake-ready

	grant=$(</sys/class/misc/snowflake/not_before_ms)
	systemctl restart snowflaked
	same "$(</sys/class/misc/snowflake/not_before_ms)" "$grant"
	echo "# $(systemd-analyze security snowflaked | grep -o 'exposure level.*[0-9]\.[0-9]')"
}

upgrade()
{
	local holder ids

	exec {holder}</dev/snowflake
	ids=$(</sys/class/misc/snowflake/ids)
	dpkg -i /payload/*.deb {holder}<&-
	is_machine_7 "$(cat <&"$holder")"
	same "$(</sys/class/misc/snowflake/ids)" $((ids + 1))
	systemctl is-active snowflaked
}

reload()
{
	snowflake-reload
	same "$(</sys/class/misc/snowflake/ids)" 0
	is_machine_7 "$(user_id)"
	systemctl is-active snowflaked
	snowflake status --check
}

second_kernel()
{
	dpkg -i /root/kernel/*.deb
	dkms status snowflake | grep '6\.12.*: installed'
}

before_reboot()
{
	user_id >/root/last
}

after_reboot()
{
	contains "$(uname -r)" 6.12
	systemctl start snowflake-ready
	is_machine_7 "$(user_id)"
	(($(user_id) > $(</root/last)))
	same "$(</sys/class/misc/snowflake/state)" ahead
	journalctl -b -1 -u snowflaked | grep -i released
}

purge()
{
	systemctl stop snowflake-ready
	rm /etc/modprobe.d/snowflake.conf
	dpkg --purge snowflake-dkms snowflake-tools snowflake-inspect snowflake-extras libsnowflake-dev \
		libsnowflake1 postgresql-15-devsnowflake
	fails systemctl is-active snowflaked
	same "$(leftovers | comm -13 /root/before -)" /var/lib/snowflake
	[[ -s /var/lib/snowflake/state ]]
	rmmod snowflake
}

from_clone()
{
	# One kernel is enough, and each takes minutes.
	rm /lib/modules/6.1.*/build
	git clone -q file:///payload/source /home/clone
	make -s -j2 -C /home/clone install
	modprobe snowflake machine_id=7
	is_machine_7 "$(user_id)"
	# shellcheck disable=SC2046 # a list of flags
	cc -o ids /home/clone/userspace/examples/ids.c $(pkg-config --cflags --libs snowflake)
	is_machine_7 "$(./ids | sed -n 1p)"

	make -s -C /home/clone uninstall
	same "$(leftovers | comm -13 /root/before -)" /var/lib/snowflake
}
