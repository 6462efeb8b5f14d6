#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# page.sh SCHEMA: follows docs/guide.md from top to bottom, by running its own blocks of code.
# One guest plays every host, and has the programs installed already. SCHEMA is cloud-init's.

. "$(dirname "$0")/../../rig/scenario.sh"
disposable || skip_all 'it loads the module, and writes to /etc'
. "$TOP/selftests/store/postgresql/server.sh"
. "$TOP/selftests/docs/guide/systemd.sh"

SCHEMA=$1
export no_proxy='*' PATH=/usr/bin:$PATH

sudo()
{
	"$@"
}

# The system's, since the guest takes long to install one into a virtual environment.
pip()
{
	python -m pip "$@"
}

# Text without what differs from run to run: ids, times and holders.
shape()
{
	sed -E 's/\b[0-9a-f]{16}\b/HOLDER/; s/[0-9]+/0/g; s/ +/ /g'
}

# follow HEADING: goes through the blocks under the heading that begins with these words.
# It runs those of shell, and saves those of Python under the name in their first line.
# The commands of a console must print what it shows, and their output is left in "shown".
follow()
{
	local block

	rm -f block.*
	awk -v words="$1" '/^```$/ { file = "" } file { print >file; next }
		/^#+ / { here = index($0, words) == index($0, " ") + 1 }
		here && /^```./ { file = "block." ++n "." substr($0, 4) }' "$TOP/docs/guide.md"
	: >shown
	for block in block.*; do
		case $block in
		*.sh)	eval "$(<"$block")" ;;
		*.python) cp "$block" "$(sed -n '1s/^# //p' "$block")" ;;
		*.console)
			# The subshell keeps a "wait" from waiting for the servers.
			(eval "$(sed -n 's/^\$ //p' "$block")") >shown
			same "$(shape <shown)" "$(sed '/^\$ /d' "$block" | shape)"
			;;
		*)	die "cannot follow $block" ;;
		esac
	done
}

# are_ours MACHINE: the ids on standard input are from the last ten minutes, and from
# that machine, by the guide's epoch. This does not rely on our own decoder.
are_ours()
{
	local ids id now

	ids=$(cat)
	now=$(now_ms)
	[[ $ids ]]
	for id in $ids; do
		((now - (id >> 22) - epoch < 600000 && now - (id >> 22) - epoch > -1000))
		same $((id >> 12 & 1023)) "$1"
	done
}

whole_guide()
{
	local epoch machine

	hostname web-1
	rm /etc/modprobe.d/snowflake-guard.conf
	python3 -m venv --without-pip --system-site-packages venv
	PATH=$PWD/venv/bin:$PATH
	mkdir .build
	ln -s "$BUILD/dist" .build/dist
	echo '127.0.0.1 db ids-1 ids-2' >>/etc/hosts
	pg_create db 5432
	sed -i '1i host all snowflake 127.0.0.1/32 scram-sha-256' db/data/pg_hba.conf
	# As a managed server's administrator, who is no superuser.
	sql db -d postgres <<<'CREATE ROLE admin LOGIN CREATEROLE CREATEDB; SELECT pg_reload_conf()'

	follow 'From nothing'
	epoch=$(<shown)

	# The reader has tried the README's first command.
	eval "$(sed -n 's/^\$ \(sudo modprobe .*\)/\1/p' "$TOP/README.md")"
	test -c /dev/snowflake
	follow '1. One host'
	sed -n 's/^{"id":"\([0-9]*\)".*/\1/p' shown | are_ours 7

	follow '2. An application'
	same "$(<shown)" 4000
	cat ids.? | are_ours 7

	follow '3. A fleet'
	machine=$(awk 'END { print $1 }' shown)
	((machine >= 528 && machine <= 1007))
	python app.py | are_ours "$machine"

	follow '4. Hosts without the module'
	are_ours "$machine" <shown
	same "$(curl -s --cacert ids.crt -o /dev/null -w '%{http_code}' -X POST https://ids-2:7569/v1/ids)" 401
	# As Python checks it from 3.13 on.
	openssl s_client -connect ids-2:7569 -CAfile ids.crt -x509_strict -partial_chain \
		-verify_hostname ids-2 -verify_return_error </dev/null
	# The client must have had its id from the server.
	halt snowflake-serve
	SSL_CERT_FILE=ids.crt fails python remote.py

	new_machine
	same "$(tail -n 1 shown)" healthy
	same "$(snowflaked --list | wc -l)" 3
	python app.py | are_ours "$(</sys/class/misc/snowflake/machine_id)"
}

# The guest forgets all but its packages, and does what the cloud-init file says.
new_machine()
{
	halt snowflaked
	unload
	rm -r snowflake-ready /etc/snowflake{,.conf} /etc/modprobe.d/snowflake.conf /var/lib/snowflake /run/snowflaked
	/usr/bin/python3 "$TOP/selftests/docs/guide/user_data.py" "$TOP/userspace/deploy/cloud-init.yaml" "$SCHEMA" >user-data
	eval "$(sed "s/PASSWORD/$PASSWORD/" user-data)" >shown
}

scenario 'each step of the guide ends as it says, and so does the cloud-init file' whole_guide
finish
