# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # store.sh reads the variables
#
# etcd, for store.sh.

. "$TOP/selftests/snowflaked/server.sh"

STORE_NOUN=etcd

store_start()
{
	etcd_start 1
	STORE_CONF=("etcd = $ETCD")
}

store_start_other()
{
	local url=http://127.0.0.1:$((PORT + 1)) peer=http://127.0.0.1:$((PORT + 6))

	launch other etcd --data-dir data --initial-cluster "default=$peer" \
		--listen-client-urls "$url" --advertise-client-urls "$url" \
		--listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer"
	logged other 'ready to serve client requests'
	STORE_BOTH=("etcd = $ETCD,$url")
}

store_stop()
{
	halt etcd0 KILL || true
}

store_resume()
{
	etcd_member 0
	logged etcd0 'ready to serve client requests'
}

store_get()
{
	ctl get --print-value-only "$1"
}

store_put()
{
	local value

	# Given no bytes on its input, etcdctl takes that for no value at all.
	value=$(cat && echo .)
	ctl put "$1" "${value%.}"
}

store_delete()
{
	ctl del "$1"
}

store_save()
{
	ctl snapshot save snapshot
}

store_restore()
{
	store_stop
	rm -r etcd0/data
	ctl snapshot restore snapshot --data-dir etcd0/data --name m0 --initial-cluster "$MEMBERS" \
		--initial-advertise-peer-urls "${MEMBERS#*=}"
	store_resume
}
