# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In the Debian guest: the examples that need no package, run by an ordinary user.

examples=/payload/source/userspace/examples

c_and_cxx()
{
	local flags

	read -ra flags < <(pkg-config --cflags --libs snowflake)
	cc -std=c99 -Wall -Wextra -pedantic -Werror -o ids-c $examples/ids.c "${flags[@]}"
	prints_ids runuser -u user -- ./ids-c
	c++ -Wall -Wextra -pedantic -Werror -o ids-cxx -xc++ $examples/ids.c "${flags[@]}"
	prints_ids runuser -u user -- ./ids-cxx
	cc -static -o ids-static $examples/ids.c "${flags[@]}"
	prints_ids runuser -u user -- ./ids-static
}

example_shell()
{
	prints_ids runuser -u user -- $examples/ids.sh
}

example_perl()
{
	prints_ids runuser -u user -- $examples/ids.pl
}
