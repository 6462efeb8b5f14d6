# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What draw.c has printed into the file NAME.ids, for scripts that have read lib.sh.

# drawn NAME: whole lines only, since a power cut tears the last.
drawn()
{
	grep -axE '[0-9]+ [0-9]+ ok' "$SCRATCH/$1.ids" || true
}

errors_of()
{
	LC_ALL=C sed -nE '/^E[A-Z]+$/p' "$SCRATCH/$1.ids" | sort -u
}

has_drawn()
{
	(($(drawn "$1" | wc -l) >= $2))
}

# keeps_drawing NAME: ten more batches, from now.
keeps_drawing()
{
	soon has_drawn "$1" $(($(drawn "$1" | wc -l) + 10))
}

machine_of()
{
	drawn "$1" | tail -n 1 | cut -d ' ' -f 2
}

# The time in the last id, in Unix milliseconds.
last_ms()
{
	echo $((($(drawn "$1" | tail -n 1 | cut -d ' ' -f 1) >> 22) + 1288834974657))
}

rising()
{
	drawn "$1" | cut -d ' ' -f 1 | sort -c -n -u
}
