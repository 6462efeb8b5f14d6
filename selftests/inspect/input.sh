# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The start of a test of the command's input.

. "$(dirname "$0")/../snowflake/lib.sh"

a=1724551110972157957 b=1724551110972157958 other=1593572310593806338

decode()
{
	snowflake decode --layout twitter --json "$@"
}

# input FORM: the text, with @A, @B and @O for the ids.
input()
{
	local form=${1//@A/$a}

	form=${form//@B/$b}
	printf %b "${form//@O/$other}" >in
}

# gives_both FORM [OPTION...]: it decodes as the clean list of A and B does.
gives_both()
{
	input "$1"
	decode "${@:2}" <in >out || { cat in; return 1; }
	same "$1: $(<out)" "$1: ${clean:=$(decode $a $b)}"
}

# says STATUS WORDS FORM [ID...]: decode says that, and prints just those ids.
says()
{
	input "$3"
	refused "$1" "$2" decode <in
	same "$(<out)" "$(decode "${@:4}" </dev/null)"
}

each_gives_both()
{
	local form

	while IFS= read -r form; do
		gives_both "$form"
	done
}
