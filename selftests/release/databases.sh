#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Databases that the releases' extension and scripts made, on today's module and then with
# today's extension and script.

# shellcheck source=selftests/postgresql/session.sh
. "$(dirname "$0")/../postgresql/session.sh"
# shellcheck source=selftests/rig/released.sh
. "$RIG/released.sh"

# server_file NAME PATH: under that directory of our private server.
server_file()
{
	psql -AtXc "SELECT setting || '/$2' FROM pg_config WHERE name = '$1'"
}

draws()
{
	is 'INSERT INTO t DEFAULT VALUES RETURNING id >> 12 & 1023, abs(extract(epoch FROM now() - made)) < 300' '7|t'
}

# New connections get the library and the script that are in the server's directories then.
made_by_release()
{
	local database path

	ours=("$(server_file PKGLIBDIR devsnowflake.so)" "$(server_file SHAREDIR extension/devsnowflake--1.0.sql)")
	trap 'for path in "${ours[@]}"; do mv "$path.ours" "$path"; done' EXIT
	for path in "${ours[@]}"; do
		mv "$path" "$path.ours"
		install -m 644 "$(find "$WORK/release" -name "${path##*/}")" "$path"
	done

	for database in old_extension old_script first_script; do
		fresh $database
		case $database in
		first_script)	SCRIPT=$FIRST/userspace/deploy/snowflake.sql script $database ;;
		old_script)	SCRIPT=$SECOND/userspace/postgresql/snowflake.sql script $database ;;
		old_extension)
			sql "SET ROLE owner; CREATE EXTENSION devsnowflake; SELECT snowflake_set_layout('discord')"
			is "SELECT obj_description('snowflake_guard_layout'::regproc) IS NULL" t ;;
		esac
		sql 'CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_next(),
				     made timestamptz GENERATED ALWAYS AS (snowflake_time(id)) STORED);
		     CREATE INDEX ON t (snowflake_time(id)); INSERT INTO t VALUES (175928847299117063)'
		draws
		pg_dump -Fc -f "$WORK/$database" $database
	done
}

# still_works DATABASE
still_works()
{
	use "$1"
	is "SET enable_seqscan = off;
	    SELECT count(*) FROM t WHERE snowflake_time(id) = '2016-04-30 11:18:25.796 UTC'" 1
	draws
	refused "SELECT snowflake_set_layout('twitter')" 2BP01
}

old_extension()
{
	still_works old_extension
	refused "SET ROLE owner; BEGIN; DROP FUNCTION snowflake_layout();
		 SELECT snowflake_set_layout('twitter'); ROLLBACK" 2BP01 'only a superuser may put back'
	# The step that the notes on upgrading give.
	sql 'SELECT snowflake_set_layout(snowflake_layout()); DROP FUNCTION snowflake_layout()'
	contains "$(sql "SELECT snowflake_set_layout('discord')")" 'epoch_ms=1420070400000 '
	pg_restore --exit-on-error --clean -d old_extension "$WORK/old_extension"
	still_works old_extension
	fresh old_restored
	pg_restore --exit-on-error -d old_restored "$WORK/old_extension"
	still_works old_restored
}

# old_script DATABASE
old_script()
{
	fresh "$1_copy"
	pg_restore --exit-on-error -d "$1_copy" "$WORK/$1"
	script_refuses 'already has another snowflake layout' "$1_copy" -v layout=twitter
	script "$1_copy"
	still_works "$1_copy"
	use "$1"
	sql 'CREATE EXTENSION devsnowflake'
	still_works "$1"
}

if [[ ! ${IN_GUEST:-} ]]; then
	need_releases
	config=${PG_CONFIG:-pg_config}
	make_work
	FIRST=$(released $FIRST_RELEASE userspace)
	SECOND=$(released $SECOND_RELEASE install-postgresql PG_CONFIG="$config" DESTDIR="$WORK/release")
	install_server "$config"
	make_cluster main
	FIRST=$FIRST SECOND=$SECOND IN_GUEST=1 "$RIG/with-module" -p 'machine_id=7 layout=discord' "$0"
	exit
fi
start main
open_session
make_roles
check 'the releases make their databases, and draw ids' made_by_release
check "the extension's database works, and so does its dump" old_extension
check "the script's database takes the new script or the extension" old_script old_script
check "so does that of the first release's script" old_script first_script
finish
