# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Completion for snowflake-ticket. What is not an option may be a file.

_snowflake_ticket()
{
	local options='--count --step --offset --range --serve --batch --repair --state --etcd
		       --zookeeper --kubernetes --prefix --etcd-cacert --etcd-cert --etcd-key
		       --etcd-credentials --zookeeper-credentials --kubernetes-account --help
		       --postgresql --version'

	[[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$options" -- "$2")
}

complete -o default -F _snowflake_ticket snowflake-ticket
