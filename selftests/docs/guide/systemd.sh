# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# As much of systemctl as the guide needs, for a guest without systemd. It runs the
# commands of the installed units, as root and without their sandboxes.

# setting UNIT KEY
setting()
{
	sed -n "s/^$2=-\?//p" "/usr/lib/systemd/system/$1.service"
}

start_unit()
{
	local OPTIONS='' file command

	[[ ! -s $1/pid && ! -e $1/exited ]] || return 0
	mkdir -p "$1" "/var/lib/$(setting "$1" StateDirectory)" "/run/$(setting "$1" RuntimeDirectory)"
	file=$(setting "$1" EnvironmentFile)
	[[ ! -e $file ]] || OPTIONS=$(sed -n 's/^OPTIONS=//p' "$file")
	command=$(setting "$1" ExecStart | sed "s|\$OPTIONS|$OPTIONS|; s/\\$\\$/$/g")

	case $(setting "$1" Type) in
	oneshot)
		sh -c "$(setting "$1" ExecStartPre)"
		timeout "$PATIENCE" sh -c "$command"
		touch "$1/exited"
		;;
	notify)
		launch "$1" sh -c "exec $command"
		logged "$1" holding
		;;
	exec)
		launch "$1" sh -c "exec $command"
		logged "$1" listening
		;;
	esac
}

systemctl()
{
	local unit

	if [[ $1 == restart ]]; then
		halt "$2"
		start_unit "$2"
		return
	fi
	same "$1 $2" 'enable --now'
	for unit in "${@:3}"; do
		start_unit "$unit"
	done
}
