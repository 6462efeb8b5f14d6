#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Checks that each link in a Markdown file leads to a file and a heading, and likewise each
# page of docs/ that any other file names, as the alerts do. It follows no link to the web.

. "$(dirname "$0")/rig/lib.sh"
cd "$TOP"

# prose FILE: its lines, with those in blocks of code left empty.
prose()
{
	awk '/^ *```/ { code = !code; $0 = "" } { print code ? "" : $0 }' "$1"
}

# anchors FILE: those of its headings, as GitHub makes them.
anchors()
{
	prose "$1" | sed -En 's/^#+ +//p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' |
		awk '{ print $0 (seen[$0]++ ? "-" seen[$0] - 1 : "") }'
}

# These two print FILE:LINE:TARGET, where the target is a path from the top.
links_in_markdown()
{
	local file line target

	git grep --untracked -l '](' -- '*.md' | while read -r file; do
		prose "$file" | { grep -no ']([^)]*)' || true; } | while IFS=: read -r line target; do
			target=${target:2:-1}
			case $target in
			http://* | https://*) ;;
			'#'*)	echo "$file:$line:$file$target" ;;
			*)	echo "$file:$line:$(dirname "$file")/$target" ;;
			esac
		done
	done
}

# The published ids cite other projects' pages. Our packages add a link to the runbook,
# in the place that it had in 0.2.0.
pages_named_elsewhere()
{
	git grep --untracked -InoE '\bdocs/[[:alnum:]_/-]+\.md(#[[:alnum:]_-]+)?' -- ':!*/vectors.tsv' ':!/README.md' |
		sed 's|:docs/runbook|:docs/operating/runbook|'
}

links=$(links_in_markdown && pages_named_elsewhere)
status=0
while IFS=: read -r file line target; do
	path=${target%%#*}
	if [[ ! -e $path ]]; then
		say "$file:$line: there is no $path"
		status=1
	elif [[ $target == *'#'* ]] && ! grep -qxF -- "${target#*#}" <<<"$(anchors "$path")"; then
		say "$file:$line: $path has no heading for #${target#*#}"
		status=1
	fi
done <<<"$links"
exit $status
