# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A real etcd on loopback, for scripts that have read lib.sh. Debian's package
# would start a service, so it is unpacked instead.

. "$RIG/debian.sh"

unpack_etcd()
{
	apt_open bookworm "$(dpkg --print-architecture)" "$1"
	apt_unpack "$1" etcd-server etcd-client
}

if command -v apt-get >/dev/null; then
	PATH=$(cached etcd unpack_etcd)/usr/bin:$PATH
fi
command -v etcd >/dev/null || die "these tests need etcd and etcdctl"

# Only processes die here, and a busy disk is not to make requests time out.
export ETCD_UNSAFE_NO_FSYNC=true

# etcd_member N [OPTION...]: start member N of the cluster in MEMBERS, or start it
# again. Its clients' port is PORT + N.
etcd_member()
{
	local client=${SCHEME:-http}://127.0.0.1:$((PORT + $1)) peer=http://127.0.0.1:$((PORT + 5 + $1))

	launch "etcd$1" etcd --name "m$1" --data-dir data --initial-cluster "$MEMBERS" \
		--listen-client-urls "$client" --advertise-client-urls "$client" \
		--listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" "${@:2}"
}

# etcd_start COUNT [OPTION...]: a new cluster, whose URLs are then in ETCD.
etcd_start()
{
	local n

	find_ports
	MEMBERS='' ETCD=''
	for ((n = 0; n < $1; n++)); do
		MEMBERS+=${MEMBERS:+,}m$n=http://127.0.0.1:$((PORT + 5 + n))
		ETCD+=${ETCD:+,}${SCHEME:-http}://127.0.0.1:$((PORT + n))
	done
	for ((n = 0; n < $1; n++)); do
		etcd_member "$n" "${@:2}"
	done
	for ((n = 0; n < $1; n++)); do
		logged "etcd$n" 'ready to serve client requests'
	done
}

# certify NAME SUBJECT [OPTION...]
certify()
{
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
		-keyout "$1.key" -out "$1.crt" -subj "$2" "${@:3}"
}

# make_certificates [OPTION...]: a new ca.crt signs the others. The options are the server's.
make_certificates()
{
	local signed=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)

	certify ca /CN=ca
	certify server /CN=server "${signed[@]}" -addext subjectAltName=IP:127.0.0.1 "$@"
	certify client /O=fleet "${signed[@]}"
}

SERVER_CERT=(--cert-file ../server.crt --key-file ../server.key
	--client-cert-auth --trusted-ca-file ../ca.crt)

# etcd_start_tls [OPTION...]: one member that wants the settings in CLIENT_CERT of its clients.
# shellcheck disable=SC2120 # most callers give none
etcd_start_tls()
{
	make_certificates "$@"
	# shellcheck disable=SC2034 # for the caller
	CLIENT_CERT=("etcd-cert = $PWD/client.crt" "etcd-key = $PWD/client.key")
	SCHEME=https etcd_start 1 "${SERVER_CERT[@]}"
}

ctl()
{
	ETCDCTL_API=3 etcdctl --endpoints "$ETCD" --dial-timeout 30s --command-timeout 30s "$@"
}

# stored ID
stored()
{
	ctl get --print-value-only "$(machine_key "$1")"
}
