# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Completion for snowflake-scramble. What is not an option is a file.

_snowflake_scramble()
{
	[[ $2 == -* ]] || return 0
	mapfile -t COMPREPLY < <(compgen -W '--key-file --reverse --help --version' -- "$2")
}

complete -o default -F _snowflake_scramble snowflake-scramble
