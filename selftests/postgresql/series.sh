#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The other suites on the series that conda-forge has, and pg_upgrade from the
# first of them to the last. SERIES="14 18" narrows it.

. "$(dirname "$0")/session.sh"
command -v micromamba >/dev/null || skip_all 'it needs micromamba'
read -ra series <<<"${SERIES:-14 16 17 18}"

fetch()
{
	fetch_series "$1"
	# Its headers expect a glibc that still had this one.
	echo '#include <locale.h>' >"$WORK/$1/include/xlocale.h"
	# This server looks in its own prefix, wherever it is copied to.
	MAKEFLAGS='' make -s -C "$TOP" install-postgresql WERROR=-Werror PG_CONFIG="$WORK/$1/bin/pg_config"
}

# suite SERIES SCRIPT
suite()
{
	PG_CONFIG=$WORK/$1/bin/pg_config "$HERE/$2" | grep -v '^ok'
}

# upgrade SERIES SERIES
upgrade()
{
	local old

	install_server "$WORK/$1/bin/pg_config"
	old=$BIN
	make_cluster old --data-checksums
	start old
	psql -qX -v ON_ERROR_STOP=1 <<-EOF
	CREATE ROLE app;
	CREATE EXTENSION devsnowflake;
	SELECT snowflake_set_layout('discord');
	GRANT EXECUTE ON FUNCTION snowflake_next(bigint) TO app;
	CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_next(),
			made timestamptz GENERATED ALWAYS AS (snowflake_time(id)) STORED);
	INSERT INTO t VALUES (175928847299117063);
	EOF
	stop old

	install_server "$WORK/$2/bin/pg_config"
	make_cluster new --data-checksums
	as_server "$BIN/pg_upgrade" -N -U postgres -b "$old" -B "$BIN" -d old -D new ||
		{ grep -h -A 3 error: "$WORK"/new/pg_upgrade_output.d/*/log/pg_upgrade_dump_*.log; return 1; }
	# shellcheck disable=SC2016 # the guest's shell expands these
	"$RIG/with-module" -p 'machine_id=7 layout=discord' bash -c '. "$0"; start new; psql -qAtXf - <<<"$1"' \
		"$HERE/server.sh" "
		SELECT made = snowflake_time(id), made FROM t;
		INSERT INTO t DEFAULT VALUES RETURNING snowflake_machine(id);
		SELECT has_function_privilege(r, 'snowflake_next(bigint)', 'EXECUTE')
		  FROM unnest('{app,public}'::name[]) r;
		SELECT snowflake_set_layout('twitter');" >"$WORK/answers" 2>&1
	contains "$(<"$WORK/answers")" $'t|2016-04-30 11:18:25.796+00\n7\nt\nf\n'
	contains "$(<"$WORK/answers")" 'cannot change this database'
}

make_work
for n in "${series[@]}"; do
	check "PostgreSQL $n: the extension builds without a warning" fetch "$n"
	check "PostgreSQL $n: without the module" suite "$n" offline.sh
	check "PostgreSQL $n: with the module" suite "$n" module.sh
	check "PostgreSQL $n: the releases' databases" suite "$n" ../release/databases.sh
done
check "pg_upgrade from ${series[0]} to $n keeps the layout, the default and the privileges" \
	upgrade "${series[0]}" "$n"
finish
