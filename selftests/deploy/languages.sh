# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: the examples that need no package, run by an ordinary user.

examples=/payload/source/userspace/examples

# prints_ids COMMAND...: four new, rising ids of machine 7.
prints_ids()
{
	local last id output count=0

	last=$(</dev/snowflake)
	output=$(runuser -u user -- "$@")
	for id in $output; do
		((id > last))
		same $((id >> 12 & 1023)) 7
		last=$id count=$((count + 1))
	done
	same $count 4
	((last < $(</dev/snowflake)))
}

c_and_cxx()
{
	local flags

	read -ra flags < <(pkg-config --cflags --libs snowflake)
	cc -std=c99 -Wall -Wextra -pedantic -Werror -o ids-c $examples/ids.c "${flags[@]}"
	prints_ids ./ids-c
	c++ -Wall -Wextra -pedantic -Werror -o ids-cxx -xc++ $examples/ids.c "${flags[@]}"
	prints_ids ./ids-cxx
	cc -static -o ids-static $examples/ids.c "${flags[@]}"
	prints_ids ./ids-static
}

example_shell()
{
	prints_ids $examples/ids.sh
}

example_perl()
{
	prints_ids $examples/ids.pl
}
