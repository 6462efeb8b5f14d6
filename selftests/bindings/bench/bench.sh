#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each language beside the library that it replaces. Ours runs in the native guest. The peer runs
# on the host, since in the guest each reading of the clock is a slow system call.
#
# A program takes WHO BITS ROUNDS COUNT THREADS. Each thread draws COUNT ids between two readings of
# the clock, and for each round of 200 ms or more it prints the nanoseconds and the ids.

. "$(dirname "$0")/../probes.sh"
. "$(dirname "$0")/cargo.sh"

declare -A peer=([c]=ferroid [python]=sonyflake-turbo==1.0.1 [go]=bwmarrin/snowflake
		 [java]=org.agrona:agrona:1.23.1 [node]=@sapphire/snowflake@3.5.5)
# sonyflake-turbo has no other layout than its own.
twitter_in_python=snowflake-id==1.0.2
declare -A count=([c]=2000000 [python]=100000 [go]=2000000 [java]=2000000 [node]=200000)
# The other way to draw, or the least that a call and its result could cost.
declare -A other=([go]=shared [python]=floor [node]=floor)
ROUNDS=${ROUNDS:-11}
programs=$TRIAL/bench

fetch_peers()
{
	"$PYTHON" -m pip install -q --root-user-action=ignore --target "$1/python" \
		"${peer[python]}" $twitter_in_python
	(cd "$1" && mvn -q -B dependency:copy "-Dartifact=${peer[java]}" -DoutputDirectory=java)
	npm install --prefix "$1" --no-save --loglevel=error "${peer[node]}"
}

build()
{
	local peers

	peers=$(cached "bindings-peers-$(digest <(echo "${peer[@]}" $twitter_in_python))" fetch_peers)
	export PYTHONPATH=$TRIAL/python:$peers/python:$programs LD_LIBRARY_PATH=$BUILD/lib
	export NODE_PATH=$TRIAL/node/node_modules:$peers/node_modules
	CLASSPATH="$programs:$BUILD/dist/*:$peers/java/*"
	javac -Xlint:all -Werror -d "$programs" "$HERE/bench/Bench.java"
	cargo_bench build --release

	cd "$HERE/bench/go"
	jq -n --arg real "$TOP/userspace/bindings/go/device_linux.go" \
		'{Replace: {($real): "testdata/mock_device.go"}}' >"$programs/overlay"
	go build -buildvcs=false -o "$programs/go"
	go build -buildvcs=false -o "$programs/go-mock" -overlay "$programs/overlay"
}

# rounds guest|host|mock LANGUAGE WHO BITS [PROCESSES THREADS]
# In the guest, $parameters replaces the module's, and $busy asks for a busy loop on each CPU.
rounds()
{
	local command where=() processes=${5:-1} size=${count[$2]}

	case $2 in
	python)	command=("$PYTHON" "$HERE/bench/bench.py") ;;
	java)	command=(java -XX:+UseSerialGC Bench) ;;
	node)	command=(node "$HERE/bench/bench.js") ;;
	*)	command=("$programs/$2") ;;
	esac
	[[ $1$2 != mockgo ]] || command=("$programs/go-mock")
	[[ $1$2 != hostc ]] || command=("$programs/cargo/target/release/rust")
	case $1 in
	guest)	where=("$RIG/with-module" -p
		       "machine_id=0 ${parameters:-machine_bits=$((22 - $4)) sequence_bits=$4}") ;;
	mock)	where=(env "LD_PRELOAD=$TRIAL/mock_device.so" "SEQUENCE_BITS=$4") ;;
	esac
	command+=("$3" "$4" "$ROUNDS" "$size" "${6:-1}")
	# shellcheck disable=SC2016 # for the inner shell
	((processes == 1)) ||
		command=(bash -c 'taskset -c 0 "$@" & taskset -c 1 "$@" && wait $!' - "${command[@]}")
	# shellcheck disable=SC2016 # likewise, and the loops end with the guest
	[[ ! ${busy:-} ]] || command=(bash -c 'for ((cpu = 0; cpu < $(nproc); cpu++)); do
		taskset -c $cpu sh -c "while :; do :; done" &>/dev/null & done; "$@"' - "${command[@]}")
	"${where[@]}" "${command[@]}"
}

median()
{
	sort -g | awk '{ all[NR] = $1 } END { if (!NR) exit 1; print all[int((NR + 1) / 2)] }'
}

# cost, as rounds: the nanoseconds that an id takes each caller, in the median round.
cost()
{
	rounds "$@" | awk '{ print $1 / $2 }' | median
}

# versus TITLE PEER OURS THEIRS
versus()
{
	printf '%-13s %-26s %6.2f %6.2f %6.2f\n' "$@" "$(awk "BEGIN { print $4 / $3 }")"
}

one_caller()
{
	local language theirs

	use_one_cpu
	echo "One caller: nanoseconds an id, with 22 sequence bits. Node's peer has 12. The target is"
	echo "3 times a peer that threads can share, and 1 for inline C beside one that they cannot."
	printf '%-13s %-26s %6s %6s %6s\n' '' peer ours peer ratio
	theirs=$(cost host c peer 22)
	versus c ferroid "$(cost guest c ours 22)" "$theirs"
	versus 'c, a batch' ferroid "$(count[c]=65536; cost guest c batch 22)" "$theirs"
	versus 'c, inline' 'ferroid, one thread' "$(cost guest c inline 22)" "$(cost host c unshared 22)"
	for language in "${LANGUAGES[@]}"; do
		theirs=$(cost host "$language" peer 22)
		versus "$language" "${peer[$language]}" "$(cost guest "$language" ours 22)" "$theirs"
		[[ ! ${other[$language]:-} ]] || versus "$language, ${other[$language]}" "${peer[$language]}" \
			"$(cost guest "$language" "${other[$language]}" 22)" "$theirs"
	done
}

# scaling WHERE LANGUAGE WHO PROCESSES THREADS: two callers' rate together, over that of one.
scaling()
{
	local one two

	# With a CPU to spare, a lone caller in the guest is slower, which would flatter the two.
	one=$([[ $1 != guest ]] || use_one_cpu; cost "$1" "$2" "$3" 22)
	two=$(cost "$1" "$2" "$3" 22 "$4" "$5")
	awk "BEGIN { printf \"%.2f\", 2 * $one / $two }"
}

two_cores()
{
	local language

	echo "Two callers together, as a multiple of one. The target is 1.8. Threads take turns in the"
	echo "guest, so ours run on the host, over a mock device. They share one generator."
	printf '%-20s %6s %6s\n' '' ours peer
	for language in c "${LANGUAGES[@]}"; do
		printf '%-20s %6s %6s\n' "$language, processes" "$(scaling guest "$language" ours 2 1)" \
			"$(scaling host "$language" peer 2 1)"
		[[ $language != @(go|java) ]] ||
			printf '%-20s %6s %6s\n' "$language, threads" \
				"$(scaling mock "$language" ours 1 2)" "$(scaling host "$language" peer 1 2)"
	done
}

# share WHERE LANGUAGE WHO: the part of twitter's ceiling that one caller gets.
share()
{
	cost "$@" 12 | awk '{ printf "%.1f%%", 1e8 / 4096 / $1 }'
}

ceiling()
{
	local language mock

	use_one_cpu
	count=([c]=40960 [python]=40960 [go]=40960 [java]=40960 [node]=40960)
	echo "One caller's share of twitter's ceiling. The target is 95%. The mock device shows what"
	echo "the host's own system calls would leave. Go cannot be given one that waits."
	printf '%-7s %7s %7s %7s\n' '' guest mock peer
	for language in c "${LANGUAGES[@]}"; do
		mock=
		[[ $language == go ]] || mock=$(share mock "$language" ours)
		printf '%-7s %7s %7s %7s\n' "$language" "$(share guest "$language" ours)" "$mock" \
			"$(share host "$language" peer)"
	done
}

# batch CEILING SIZE PARAMETERS: the rate of snowflake_fill(), as a multiple of CEILING ids a second.
batch()
{
	count[c]=$2
	parameters=$3 cost guest c batch 12 | awk "{ printf \"%.3f\", 1e9 / $1 / \$1 }"
}

batches()
{
	echo "One caller of snowflake_fill, as a multiple of the ceiling of one machine id."
	printf '%-42s %6s   target %s\n' \
		'twitter, beside a busy loop on each CPU' "$(busy=1 batch 4096000 65536 layout=twitter)" 0.97 \
		'twitter, 16 machine ids' "$(batch 4096000 65536 machine_count=16)" 14 \
		'sonyflake, 16 machine ids' "$(batch 25600 65536 'layout=sonyflake machine_count=16')" 14
}

# millions, as rounds: the millions of ids a second that two processes get together.
millions()
{
	cost "$@" 12 2 | awk '{ printf "%.1f", 2e3 / $1 }'
}

whole_host()
{
	local language

	count=([c]=40960 [python]=40960 [go]=40960 [java]=40960 [node]=40960)
	echo "Two processes draw one id a call, in twitter's layout: millions of ids a second in all."
	printf '%-7s %14s %16s %16s\n' '' '1 machine id' '16 machine ids' 'a peer in each'
	for language in c "${LANGUAGES[@]}"; do
		printf '%-7s %14s %16s %16s\n' "$language" "$(millions guest "$language" ours)" \
			"$(parameters=machine_count=16 millions guest "$language" ours)" \
			"$(millions host "$language" peer)"
	done
}

build
echo "Native:$(grep -m 1 'model name' /proc/cpuinfo | cut -d: -f2). Medians of $ROUNDS rounds."
for part in ${PARTS:-one_caller two_cores ceiling batches whole_host}; do
	echo
	("$part")
done
