# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A private PostgreSQL with the extension, under $WORK. Nothing is installed on this
# machine, and a server listens only on a socket in that directory.

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
. "$HERE/../rig/lib.sh"
export SCRIPT=$TOP/userspace/postgresql/snowflake.sql

make_work()
{
	WORK=$(mktemp -d)
	trap clean_up EXIT
	chmod 755 "$WORK"
	((EUID)) || chown nobody "$WORK"
	unset "${!PG@}"
	export WORK PGHOST=$WORK PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PGTZ=UTC
}

clean_up()
{
	local file

	for file in "$WORK"/*/postmaster.pid; do
		[[ ! -e $file ]] || stop "$(basename "${file%/*}")" immediate || true
	done
	rm -rf "$WORK"
}

# PostgreSQL refuses to run as root.
as_server()
(
	cd "$WORK"
	((EUID)) || set -- setpriv --reuid "$(stat -c %u .)" --regid nogroup --clear-groups "$@"
	exec "$@"
)

# install_server PG_CONFIG: sets BIN. A server finds its files by its own path, so a
# copy of it, among links to the rest, sees an extension that we put beside it.
install_server()
{
	local root=$WORK/root bin dir

	bin=$("$1" --bindir)
	(umask 022; MAKEFLAGS='' make -s -C "$TOP" install-postgresql PG_CONFIG="$1" DESTDIR="$root") >&2
	BIN=$root$bin
	mkdir -p "$BIN"
	cp "$bin"/{postgres,initdb,pg_ctl,pg_upgrade} "$BIN"
	for dir in "$bin" "$("$1" --pkglibdir)" "$("$1" --sharedir)"{/extension,}; do
		find "$dir" -mindepth 1 -maxdepth 1 -print0 | while read -rd '' file; do
			[[ -e $root$file ]] || printf '%s\0' "$file"
		done | xargs -0r ln -s -t "$root$dir"
	done
	chmod -R a+rX "$root"
	export BIN PATH=$BIN:$BUILD/bin:$PATH
}

# Not in the cache, which the server's user may be unable to enter. The downloads are.
fetch_series()
{
	micromamba create -q -y -r "$CACHE/micromamba" -p "$WORK/$1" --override-channels \
		-c conda-forge "postgresql=$1"
	echo "# $("$WORK/$1/bin/pg_config" --version)"
}

# make_cluster NAME [OPTION...]
make_cluster()
{
	as_server "$BIN/initdb" -N -A trust -U postgres --no-locale -E UTF8 "${@:2}" "$1" >/dev/null
	cat >>"$WORK/$1/postgresql.conf" <<-EOF
	listen_addresses = ''
	unix_socket_directories = '$WORK'
	fsync = off
	autovacuum = off
	jit = off
	shared_buffers = 16MB
	EOF
}

# start NAME [OPTIONS]
start()
{
	as_server "$BIN/pg_ctl" -s -t 300 -D "$1" -l "$1.log" -o "${2:-}" start ||
		{ cat "$WORK/$1.log" >&2; return 1; }
}

# stop NAME [MODE]
stop()
{
	as_server "$BIN/pg_ctl" -s -t 300 -D "$1" -m "${2:-fast}" stop
}

# Runs the calling script again in the native guest, with the module's PARAMETERS. That sees the
# cluster "main", which is made here, where starting processes is cheap.
enter_guest()
{
	local config=${PG_CONFIG:-pg_config}

	[[ ! ${IN_GUEST:-} ]] || return 0
	make_work
	install_server "$config"
	make_cluster main
	IN_GUEST=1 "$RIG/with-module" -p "${PARAMETERS:-machine_id=7}" "$0"
	exit
}
