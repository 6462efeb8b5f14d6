#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Rows a second into a table of a primary key and an integer, for each kind of key.
# The kinds take turns. Each round is set beside bigserial's of the same turn, since
# this machine's speed drifts, and the median of those ratios is shown.

. "$(dirname "$0")/server.sh"
use_one_cpu
enter_guest

ROUNDS=${ROUNDS:-41} ROWS=50000 TRANSACTIONS=300
kinds=(bigserial extension uuid script)
declare -A titles=([bigserial]=bigserial [extension]='snowflake_next()' [uuid]='gen_random_uuid()'
		   [script]='that of snowflake.sql')

start main '-c shared_buffers=256MB -c max_wal_size=4GB'
seq $ROWS >"$WORK/rows"
head -n $((ROWS / 50)) "$WORK/rows" >"$WORK/few"
chmod 644 "$WORK"/{rows,few}
psql -qXc 'CREATE SCHEMA script'
PGOPTIONS='-c search_path=script' psql -qX -v layout=twitter -f "$SCRIPT"
psql -qX -v ON_ERROR_STOP=1 <<'SQL'
CREATE EXTENSION devsnowflake;
SELECT snowflake_set_layout('twitter') \gset
CREATE TABLE bigserial (id bigserial PRIMARY KEY, n int);
CREATE TABLE extension (id bigint PRIMARY KEY DEFAULT snowflake_next(), n int);
CREATE TABLE uuid (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), n int);
CREATE TABLE script (id bigint PRIMARY KEY DEFAULT script.snowflake_next(), n int);

CREATE FUNCTION rate(statement text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
	began CONSTANT timestamptz := clock_timestamp();
	n bigint;
BEGIN
	EXECUTE statement;
	GET DIAGNOSTICS n = ROW_COUNT;
	RETURN n / extract(epoch FROM clock_timestamp() - began);
END $$;
SQL

bulk()
{
	local round kind file count

	for ((round = 0; round < ROUNDS; round++)); do
		for kind in "${kinds[@]}"; do
			file=rows count=$ROWS
			# These two make system calls for each row, and would take minutes.
			if [[ $kind == script || $kind == uuid ]]; then
				((round < 3)) || continue
				file=few count=$((ROWS / 50))
			fi
			echo "SELECT 'INSERT', '$kind', rate('INSERT INTO $kind (n) SELECT generate_series(1, $count)');
			      TRUNCATE $kind;
			      SELECT 'COPY', '$kind', rate('COPY $kind (n) FROM ''$WORK/$file''');
			      TRUNCATE $kind;"
		done
	done | psql -qAtX -F ' ' -v ON_ERROR_STOP=1
}

single()
{
	local round kind

	for ((round = 0; round < 5; round++)); do
		for kind in "${kinds[@]}"; do
			pgbench -n -M prepared -t $TRANSACTIONS -f - <<<"INSERT INTO $kind (n) VALUES (1)" |
				awk -v kind="$kind" '$1 == "tps" { print "single", kind, $3 }'
		done
	done
}

# cell KIND WAY: the rate and the ratio of the median round.
cell()
{
	awk -v kind="$1" -v way="$2" '$1 == way && $2 == "bigserial" { base = $3 }
				      $1 == way && $2 == kind { print $3 / base, $3 }' "$WORK/rates" |
		sort -g | awk '{ rows[NR] = sprintf("%d  %.2f", $2, $1) } END { print rows[int((NR + 1) / 2)] }'
}

{ bulk; single; } >"$WORK/rates"
echo "Native guest, where a system call is slow: $(postgres --version), fsync off"
echo 'Rows a second, and beside bigserial. The target for snowflake_next() in bulk is 0.95.'
printf '%-22s %18s %18s %18s\n' 'default of the key' 'bulk INSERT' COPY 'a row a commit'
for kind in "${kinds[@]}"; do
	printf '%-22s %18s %18s %18s\n' "${titles[$kind]}" \
		"$(cell "$kind" INSERT)" "$(cell "$kind" COPY)" "$(cell "$kind" single)"
done
