#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# No files of C, and no folders, need each other, and no layer of userspace/ uses a
# higher one. Each function prints lines of a user and what it uses. tsort fails on a
# cycle in those, and names its members.

. "$(dirname "$0")/rig/lib.sh"
cd "$TOP"
shopt -s nullglob

layers=('postgresql bindings' {bindings,serve,ticket,scramble,guard,inspect}\ {snowflake,snowflaked}
	{snowflake,snowflaked}\ store 'store util' 'util lib')

# Each source that has been compiled, with its global symbols.
symbols()
{
	local kernel source object

	kernel=$("$RIG/kernel.sh" stock)
	git ls-files --cached --others --exclude-standard ':(glob)kmod/*.c' 'userspace/*.c' |
		while read -r source; do
			case $source in
			kmod/*)		object=("$BUILD/kmod/${kernel##*/}/${source%c}o") ;;
			*/postgresql/*)	object=("$BUILD"/postgresql/*/"$(basename "$source" c)o") ;;
			*)		object=("$BUILD/obj/${source%c}o") ;;
			esac
			[[ -e $source && -e ${object[0]:-} ]] || continue
			nm -gP "${object[0]}" | sed "s|^|$source |"
		done
}

# Two programs may each have a symbol of one name, so the user's own program comes first.
# Only the folders from snowflake/ down lend theirs to others.
by_symbols()
{
	symbols | awk '
		{ match($1, /^(userspace\/(bindings\/)?)?[^\/]*/); own = substr($1, 1, RLENGTH) }
		$3 ~ /^[Uvw]$/ { uses[$1, own, $2]; next }
		{ home[own, $2] = $1 }
		own ~ /^userspace\/(snowflaked?|store|util|lib)$/ { lent[$2] = $1 }
		END {
			for (use in uses) {
				split(use, part, SUBSEP)
				if ((part[2], part[3]) in home)
					print part[1], home[part[2], part[3]]
				else if (part[2] != "kmod" && part[3] in lent)
					print part[1], lent[part[3]]
			}
		}'
}

by_includes()
{
	git grep --untracked '^#include "' -- 'userspace/*.[ch]' |
		sed -E 's|^((.*/)[^/]*):#include "([^"]*)".*|\1 \2\3|; :up; s|[^/ .]+/\.\./||; t up'
}

acyclic()
{
	sort -u | tsort >/dev/null
}

# A source and its header count as one file.
uses=$({ by_symbols; by_includes; } | sed -E 's/\.[ch]\b//g')
acyclic <<<"$uses"
sed -E 's,/[^/ ]*( |$),\1,g' <<<"$uses" | acyclic
{
	printf '%s\n' "${layers[@]}"
	sed -nE 's|userspace/([a-z]+)/[^ ]*|\1|gp' <<<"$uses"
} | acyclic
