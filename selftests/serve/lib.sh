# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Starting snowflake-serve, and asking it.

. "$(dirname "${BASH_SOURCE[0]}")/../rig/scenario.sh"

# start OPTION...: sets URL, and runs it in the directory "server".
start()
{
	find_ports
	URL=http://127.0.0.1:$PORT
	launch server "${SERVE[@]:-snowflake-serve}" --listen "127.0.0.1:$PORT" "$@"
	logged server listening
}

# ask PATH [CURL OPTION...]: prints the answer to a POST, which must be 200.
ask()
{
	curl -sS --noproxy '*' --fail-with-body -m "$PATIENCE" -X POST "${@:2}" "$URL$1"
}

# answers STATUS TEXT PATH [CURL OPTION...]: TEXT is among its headers or in its body.
answers()
{
	local answer

	answer=$(curl -sSi --noproxy '*' -m "$PATIENCE" -X POST "${@:4}" "$URL$3") || return
	contains "${answer%%$'\r'*}" " $1 " && contains "$answer" "$2" &&
		contains "$answer" 'Cache-Control: no-store'
}
