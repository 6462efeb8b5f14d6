#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The SQL of docs/using/frameworks.md on MariaDB and MySQL, against the command's answers.

. "$(dirname "$0")/page.sh"

# The session's zone must not matter.
sql()
{
	mariadb --no-defaults --skip-column-names --init-command="SET time_zone = '+05:30'" shop "$@"
}

# The rest of a check, in the guest and beside the server.
queries()
{
	local low high

	sql <table.sql
	for _ in 1 2 3; do
		php -r "require '$TOP/userspace/examples/snowflake.php';
			\$pdo = new PDO('mysql:dbname=shop;unix_socket=$MYSQL_UNIX_PORT', 'root');
			$(<insert.php)"
	done
	sql -e 'SELECT id FROM orders ORDER BY id' | recent_ids 3 7

	# Both sides of each end of the range, and the layout's own ends.
	read -r low high <<<"$(snowflake bounds 2026-03-17T00:00Z 2026-03-17T23:59:59.999Z | xargs)"
	printf 'INSERT INTO orders VALUES (%d);' \
		0 $((low - 1)) "$low" "$high" $((high + 1)) $((2 ** 63 - 1)) | sql
	sql <time.sql >answer
	same "$(wc -l <answer)" 9
	same "$(cut -f 2 answer | date -uf - +%FT%T.%3NZ)" \
		"$(cut -f 1 answer | snowflake decode --json | grep -oP '"time": ?"\K[^"]+')"

	same "$(sql <range.sql | xargs)" "$low $high"
	same "$(sed s/2026-03-17/1999-01-01/ range.sql | sql | xargs)" "0 $((low - 1)) $low $high"
	contains "$(sed 's/^SELECT/EXPLAIN FORMAT=TRADITIONAL &/' range.sql | sql)" $'range\tPRIMARY'
}

# on_server PROGRAM
on_server()
{
	local file

	for file in table.sql insert.php time.sql range.sql; do
		recipe $file
	done
	"$RIG/with-module" "$RECIPES/with-mysql" "$1" "$RECIPES/mysql.sh" queries
}

fetch_mysql()
{
	micromamba create -q -y -r "$CACHE/micromamba" -p "$1/env" --override-channels \
		-c conda-forge mysql-server=9.6
}

on_mysql()
{
	on_server "$(cached mysql-9.6 fetch_mysql)/env/bin/mysqld"
}

if (($#)); then
	set -x
	"$@"
	exit
fi

scenario 'MariaDB: ids from PHP, their times and a range' on_server mariadbd
if command -v micromamba >/dev/null; then
	scenario 'MySQL: the same' on_mysql
else
	skip 'MySQL: the same' 'it needs micromamba'
fi
finish
