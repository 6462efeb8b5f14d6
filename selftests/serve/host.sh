#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# snowflake-serve's guards, which need no module. A request that passes them all gets the
# answer for a missing device, or ids on a machine that has one. Some checks use a mock device.

. "$(dirname "$0")/lib.sh"

SERVE=("$BUILD/obj/checked/snowflake-serve")
MOCK=$BUILD/bindings/trial/mock_device.so
if [[ -c /dev/snowflake ]]; then PASSED=(200 ''); else PASSED=(503 modprobe); fi

# refuses TEXT OPTION...
refuses()
{
	contains "$(fails timeout "$PATIENCE" "${SERVE[@]}" "${@:2}" 2>&1)" "$1"
}

make_certificate()
{
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=serve \
		-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert
}

# No machine has the address 192.0.2.1, so nothing comes to listen on it.
options()
{
	echo secret >tokens
	refuses 'give --token-file' --listen 192.0.2.1:7569
	refuses 'give --token-file' --listen '[2001:db8::1]:7569'
	refuses 'cannot listen' --listen 192.0.2.1:7569 --trusted-network
	refuses 'with --tls-cert' --listen 192.0.2.1:7569 --token-file tokens
	refuses 'give --token-file' --listen 192.0.2.1:7569 --tls-cert cert --tls-key key
	refuses 'cannot listen' --listen 192.0.2.1:7569 --token-file tokens --tls-cert cert --tls-key key
	refuses 'is not HOST:PORT' --listen 7569
	refuses 'is not HOST:PORT' --listen ::1:7569
	refuses 'from 1 to 65535' --listen 127.0.0.1:65536
	refuses 'together' --tls-cert tokens
	refuses missing --token-file missing
	echo '# none yet' >tokens
	refuses 'holds no token' --token-file tokens
	printf 'one\nBearer hunter2\n' >tokens
	refuses 'tokens:2: a token is' --token-file tokens
	fails refuses hunter2 --token-file tokens
	seq 65 >tokens
	refuses 'over 64 tokens' --token-file tokens
}

requests()
{
	local path

	start
	for path in /v1/ids '/v1/ids?layout=discord' /v1/runs; do
		answers 405 'Allow: POST' "$path" -X GET
	done
	answers 405 'Allow: GET' /healthz
	answers "${PASSED[@]}" /healthz -X GET
	answers 404 'POST /v1/ids' /v2/ids
	for path in 0 -1 10001 1e3 '' 5%00 99999999999999999999; do
		answers 400 'from 1 to 10000' "/v1/ids?count=$path"
	done
	answers 400 'from 1 to 65536' '/v1/runs?count=65537'
	answers 400 "'cuont' is unknown" '/v1/ids?cuont=5'
	answers 400 repeated '/v1/ids?count=5&count=6'
	answers 400 "'epoch=5' is not part of a layout" '/v1/ids?layout=discord+epoch%3D5'
	answers 400 "'\\x1b[2J' is not one of" '/v1/ids?layout=%1b%5b2J'
	answers 400 'go in the URL' /v1/ids -d count=5
	answers "${PASSED[@]}" '/v1/ids?count=10000&' -H "X-Long: $(printf '%08000d' 0)"
	seq -f 'X-Small-%03g: one of two hundred headers' 200 >headers
	answers "${PASSED[@]}" /v1/ids -H @headers
	answers 400 'from 1 to 10000' / --request-target 'http://ids-1:7569/v1/ids?count=0'
	answers 404 'POST /v1/ids' / --request-target HTTPS://ids-1
	fails ask /v1/ids -H "X-Long: $(printf '%030000d' 0)" 2>error
	contains "$(<error)" 431
	halt server
}

tokens()
{
	local token

	printf '\xef\xbb\xbf# Two teams\r\n\r\n first-token \r\n"second"' >tokens
	start --token-file "$PWD/tokens" --trusted-network
	answers 401 'WWW-Authenticate: Bearer' /v1/ids
	for token in '' first first-token2 FIRST-TOKEN '#' "$(printf '%0300d' 0)"; do
		answers 401 'Bearer TOKEN' /v1/runs -H "Authorization: Bearer $token"
	done
	answers 401 'Bearer TOKEN' /v1/ids -H 'Authorization: Digest second'
	answers "${PASSED[@]}" /v1/ids -H 'Authorization: Bearer first-token'
	answers "${PASSED[@]}" /v1/ids -H 'authorization: bearer second'
	answers "${PASSED[@]}" /healthz -X GET

	rotate first-token th#ird 'th#ird  # billing'
	rotate th#ird fourth $'a bad line\nfourth'
	logged server 'tokens:1: a token is'
	rotate fourth 1 "$(seq 65)"
	printf 'fifth\0' >tokens
	soon answers 401 '' /v1/ids -H 'Authorization: Bearer 1'
	rotate 1 sixth sixth
	rm tokens
	soon answers 401 '' /v1/ids -H 'Authorization: Bearer sixth'
	fails grep -E 'first|second|th#ird|bad line|fourth|fifth|sixth' server/log
}

# rotate OLD NEW FILE'S_TEXT
rotate()
{
	echo "$3" >tokens
	soon answers "${PASSED[@]}" /v1/ids -H "Authorization: Bearer $2"
	answers 401 '' /v1/ids -H "Authorization: Bearer $1"
}

metrics()
{
	local line

	printf '%s\n' 'old # billing' 'plain' $'odd\t#a "b" \\ \xfc' >tokens
	LD_PRELOAD=$MOCK start --token-file "$PWD/tokens"
	ask '/v1/ids?count=3' --oauth2-bearer old
	answers 400 count '/v1/ids?count=0' --oauth2-bearer old
	ask /v1/ids --oauth2-bearer plain
	answers 401 '' /v1/ids --oauth2-bearer wrong
	answers 401 '' /metrics -X GET
	echo '"new" # billing' >>tokens
	soon ask /metrics -X GET --oauth2-bearer new -o scrape
	ask '/v1/runs?count=4' --oauth2-bearer new
	ask /metrics -X GET --oauth2-bearer odd >scrape
	while read -r line; do
		grep -Fx "snowflake_serve_$line" scrape
	done <<-'EOF'
	requests_total{token="billing"} 3
	ids_total{token="billing"} 7
	errors_total{token="billing",status="400"} 1
	errors_total{token="billing",status="503"} 0
	ids_total{token="unnamed"} 1
	errors_total{token="",status="401"} 1
	ids_total{token="a \"b\" \\ \\xfc"} 0
	EOF
}

https()
{
	make_certificate
	find_ports
	refuses 'cannot serve HTTPS' --listen "127.0.0.1:$PORT" --tls-cert key --tls-key cert
	start --tls-cert "$PWD/cert" --tls-key "$PWD/key"
	fails answers "${PASSED[@]}" /v1/ids
	URL=${URL/http/https}
	answers "${PASSED[@]}" /v1/ids --cacert cert
	answers "${PASSED[@]}" /v1/ids --cacert cert --tls-max 1.2 --ciphers kECDHE
	fails answers "${PASSED[@]}" /v1/ids --cacert cert --tls-max 1.2 --ciphers kRSA
}

is_asleep()
{
	[[ $(grep -h ^State: "/proc/$(<server/pid)"/task/*/status | sort -u) == $'State:\tS (sleeping)' ]]
}

silent_handshakes()
{
	local fd

	make_certificate
	start --tls-cert "$PWD/cert" --tls-key "$PWD/key"
	exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
	exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
	printf '\x16\x03\x01' >&"$fd"
	URL=${URL/http/https} answers "${PASSED[@]}" /v1/ids --cacert cert
	eventually 20 is_asleep
}

# on_the_wire CHECK
on_the_wire()
{
	LD_PRELOAD=$MOCK start
	python3 "$TOP/selftests/serve/wire.py" "$1" "$PORT"
	halt server
}

# The sanitizers would need more than this.
in_32_mib()
{
	SERVE=(prlimit --as=$((32 << 20)) "$BUILD/bin/snowflake-serve")
	on_the_wire never_read
}

# More connections than it takes, none of which finishes its request.
rude_clients()
{
	local i fd first

	ulimit -n 8192
	start
	exec {first}<>"/dev/tcp/127.0.0.1/$PORT"
	for ((i = 0; i < 4500; i++)); do
		exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
		printf 'POST /v1/ids HTTP/1.1\r\nX-Slow: ' >&"$fd"
	done
	PATIENCE=30 answers "${PASSED[@]}" /v1/ids
	same "$(timeout 30 cat <&"$first"; echo closed $?)" 'closed 0'
	head -c 100000 /dev/urandom >&"$fd" || true
	answers "${PASSED[@]}" /v1/ids
	same "$(wc -l <server/log)" 1
}

# As in a container that may not raise its limit.
few_descriptors()
{
	((EUID)) || SERVE=(setpriv --bounding-set -sys_resource "${SERVE[@]}")
	SERVE=(prlimit --nofile=1024 "${SERVE[@]}")
	rude_clients
}

fuzz()
{
	mkdir corpus
	echo 'layout=discord epoch_ms=5 tick_ms=2 time_bits=40 machine_bits=9 sequence_bits=3' >corpus/1
	echo 'machine_low worker_bits=2 not_before_ms=7' >corpus/2
	printf 10000 >corpus/3
	"$BUILD/obj/checked/fuzz-serve" -runs=30000 -max_len=600 corpus
}

scenario 'bad options and token files are refused, as is an open network' options
scenario 'bad requests get a status and a remedy, and nothing may be cached' requests
scenario 'tokens are checked, can be rotated, and are never logged' tokens
scenario 'metrics count by the name of a token, and need one' metrics
scenario 'HTTPS, and only with forward secrecy' https
scenario 'it sleeps while TLS handshakes stall' silent_handshakes
scenario 'a client that half-closes gets every answer' on_the_wire half_close
scenario 'clients that are slow to read get whole answers' on_the_wire read_late
scenario 'clients that never read are shed, within 32 MiB' in_32_mib
scenario 'clients that never finish keep no other out' rude_clients
scenario 'nor do they with a limit of 1,024 open files' few_descriptors
scenario 'libFuzzer on its parsers' fuzz
finish
