#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ids that others have published, with what their sources say of them.

. "$(dirname "$0")/../snowflake/lib.sh"

# decodes OPTIONS ID PATTERN
# shellcheck disable=SC2053,SC2086 # a pattern, and a list of words
decodes()
{
	snowflake decode $1 "$2" | tail -n 1 | tr -s ' ' | tee row
	[[ $(<row) == $3 ]]
}

while IFS=$'\t' read -r options id pattern _; do
	[[ $options == '#'* ]] || check "$id, with $options" decodes "$options" "$id" "$pattern"
done <"$TOP/selftests/inspect/vectors.tsv" || exit
finish
