# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the tests of docs/using/frameworks.md: its code, and what that code should draw.

. "$(dirname "${BASH_SOURCE[0]}")/../../rig/scenario.sh"

# shellcheck disable=SC2034
RECIPES=$TOP/selftests/bindings/recipes

# recipe FILE: writes the block whose first line is a comment with that name.
recipe()
{
	mkdir -p "$(dirname "$1")"
	awk -v name="$1" '/^```/ { inside = 0 } NF == 2 && $2 == name { inside = 1 } inside' \
		"$TOP/docs/using/frameworks.md" >"$1"
	test -s "$1"
}

# The recipes state twitter, so a recipe that forgot to would show here.
on_module()
{
	"$RIG/with-module" -p 'machine_id=1000 layout=discord' "$@"
}

# recent_ids COUNT [MACHINE]: standard input is that many rising ids of the last hour, in
# the layout twitter. MACHINE is a pattern.
recent_ids()
{
	local id ids age

	ids=$(cat)
	sort -cnu <<<"$ids"
	same "$(wc -l <<<"$ids")" "$1"
	for id in $ids; do
		age=$(($(date +%s) - ((id >> 22) + 1288834974657) / 1000))
		((-60 < age && age < 3600))
		# shellcheck disable=SC2053 # a pattern
		[[ $((id >> 12 & 1023)) == ${2:-1000} ]]
	done
}
