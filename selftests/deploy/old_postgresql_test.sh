#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Building where PostgreSQL is 13, as on RHEL 9 and Debian 11.

. "$(dirname "$0")/../rig/scenario.sh"

command -v micromamba >/dev/null || skip_all 'it needs micromamba'

fetch()
{
	step 'Installing PostgreSQL 13' micromamba create --yes --prefix "$1/env" \
		--override-channels --channel conda-forge postgresql=13
	mkdir "$1/bin"
	ln -s ../env/bin/pg_config "$1/bin"
}

build()
{
	MAKEFLAGS='' make -s -C "$TOP" "BUILD=$PWD" "$1"
}

refused()
{
	contains "$(fails build postgresql 2>&1)" 'needs PostgreSQL 14 or later, and found PostgreSQL 13.'
}

# left_out FORMAT
left_out()
{
	build "$1" | tee output
	contains "$(tail -n 1 output)" 'Left out the extension, which needs PostgreSQL 14 or later'
	ls "$1"/snowflake-{dkms,tools,inspect,extras}*."$1"
	same "$(find "$1" -name "postgresql*.$1")" ''
}

PATH=$(cached postgresql-13 fetch)/bin:$PATH
scenario 'make postgresql names the series that it needs' refused
scenario 'make rpm builds the other packages, and says what it left out' left_out rpm
scenario 'so does make deb' left_out deb
finish
