#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The packages on the real module. Each language has one probe for the whole script, so
# every reload also shows that close lets go of the module, and that an error is not final.

. "$(dirname "$0")/probes.sh"
disposable || skip_all 'it reloads the module and sets the clock'

sysfs=/sys/class/misc/snowflake
declare -A to from
# What each language calls each error.
declare -A kinds=(
	[ENOENT]='FileNotFoundError:ENOENT ErrNotExist NO_DEVICE ENOENT'
	[ENODEV]='OSError:ENODEV ENODEV NO_DEVICE ENODEV'
	[ENOTTY]='OSError:ENOTTY ENOTTY NO_DEVICE ENOTTY'
	[EACCES]='PermissionError:EACCES ErrPermission NO_PERMISSION EACCES'
	[ENODATA]='OSError:ENODATA ErrNoGrant NO_GRANT ENODATA'
	[EOVERFLOW]='OSError:EOVERFLOW ErrSpent SPENT EOVERFLOW'
	[EPROTO]='OSError:EPROTO ErrLayout WRONG_LAYOUT EPROTO'
	[EDOM]='OSError:EDOM ErrOutsideLayout OUTSIDE_LAYOUT EDOM'
	[ETIME]='OSError:ETIME ErrClockAhead CLOCK_AHEAD ETIME'
)
declare -A column=([python]=0 [go]=1 [java]=2 [node]=3)

# User-Mode Linux corrupts its memory when a process with an io_uring forks, as some
# versions of Node do.
echo 2 >/proc/sys/kernel/io_uring_disabled
chmod 1777 /run

# confined_probe LANGUAGE: without its capabilities, even root can be refused the device.
confined_probe()
{
	# A forked JVM would wait for ever for a lock that its compiler thread held.
	local JAVA=("${JAVA[@]}" -Xint)

	probe "$1" setpriv --reuid "$(stat -c %u "$BUILD")" --bounding-set -all \
		env "LD_PRELOAD=$TRIAL/preload.so"
}

for language in "${LANGUAGES[@]}"; do
	mkfifo "/run/$language".{in,out}
	confined_probe "$language" <"/run/$language.in" >"/run/$language.out" &
	exec {in}>"/run/$language.in" {out}<"/run/$language.out"
	to[$language]=$in from[$language]=$out
done

# tell LANGUAGE COMMAND...
tell()
{
	echo "${*:2}" >&"${to[$1]}"
}

tell_all()
{
	local language

	for language in "${LANGUAGES[@]}"; do
		tell "$language" "$@"
	done
}

hear()
{
	timeout 200 head -n 1 <&"${from[$1]}" | grep .
}

ask()
{
	tell "$@"
	hear "$1"
}

# all_answer ANSWER COMMAND...
all_answer()
{
	local language

	for language in "${LANGUAGES[@]}"; do
		same "$(ask "$language" "${@:2}")" "$1"
	done
}

reload()
{
	all_answer closed close
	load "$@"
}

# heard ERRNO LANGUAGE: the answer is that error, in the library's words.
heard()
{
	local answer names

	answer=$(hear "$2")
	read -ra names <<<"${kinds[$1]}"
	same "${answer%%; tests can call*}" "${names[${column[$2]}]} ${WHY:-$(oracle "$1")}"
}

# refused TITLE ERRNO
refused()
{
	tell_all next 1
	each "$1" heard "$2"
}

# draw LANGUAGE N: the last of N ids. Of 100, some are left unused in the probe's cache.
draw()
{
	ask "$1" next "$2" | grep -xE '[0-9 ]+' | grep -oE '[0-9]+$'
}

has_cache()
{
	local last drawn

	last=$(draw "$1" 100)
	drawn=$(<$sysfs/ids)
	same "$(draw "$1" 1)" $((last + 1))
	same "$(<$sysfs/ids)" "$drawn"
}

forks()
{
	local child parent last

	last=$(draw "$1" 1)
	read -r child parent < <(ask "$1" fork)
	same "$parent" $((last + 1))
	((child > parent))
}

reports_layout()
{
	same "$(ask "$2" layout)" "$1"
}

follows_tick()
{
	local last id

	last=$(draw "$1" 100)
	sleep 0.6
	id=$(draw "$1" 1)
	((id >> 22 > last >> 22))
}

# at_once ROUNDS MACHINE_SHIFT [MASK]: ids of machine 7, each thread's rising, and none twice.
at_once()
{
	local language id

	tell_all threads "$1"
	for language in "${LANGUAGES[@]}"; do
		hear "$language"
	done >/run/lists
	# They are equally long, and as numbers awk would round them.
	tr ' ' '\n' </run/lists | awk -F , '{
		for (i = 2; i <= NF; i++)
			if ($i "" <= $(i - 1) "") { print $i " after " $(i - 1); exit 1 } }'
	tr ' ,' '\n' </run/lists >/run/ids
	sort -u -o /run/distinct /run/ids
	same "$(wc -l </run/distinct)" $((${#LANGUAGES[@]} * 400 * $1))
	id=$(tail -n 1 /run/distinct)
	same $((id >> $2 & ${3:-1023})) 7
}

# The batch spans ticks, and must keep nothing from before preload.c reported the clone.
redraws()
{
	local before first

	# The device must be open before the clone.
	draw "$1" 1
	install -m 666 /dev/null /run/cloned
	first=$(ask "$1" fill 20000 | cut -d ' ' -f 1)
	mv /run/cloned "/run/$1.cloned"
	read -r before <"/run/$1.cloned"
	((0 < before && before < first))
}

# translates TEXT LANGUAGE: its ids, single and in a batch, lie between two of the command's.
translates()
{
	local ids

	ids=$(snowflake gen --layout "$1"; sleep 0.01; draw "$2" 100; ask "$2" fill 5000; sleep 0.01;
	      snowflake gen --layout "$1")
	tr ' ' '\n' <<<"$ids" | sort -cnu
	same "$(ask "$2" layout)" "$(oracle parse "$1")"
}

# refuses TITLE ERRNO TEXT: as the command does, when it states that layout.
refuses()
{
	local why

	why=$(fails snowflake gen --layout "$3" 2>&1)
	tell_all next 1
	WHY=${why#*/dev/snowflake: } each "$1" heard "$2"
}

own_tests()
{
	case $1 in
	python)	LD_PRELOAD=$TRIAL/preload.so FULL_TICKS=1 \
			"${PYTHON:-python3}" -m unittest discover "$HERE/python" ;;
	go)	"$TRIAL/go/tests" -test.run 'Context|Close|Clone|Allocates|Stated' ;;
	java)	"${JAVA[@]}" org.junit.runner.JUnitCore PackageTest DeploymentTest ;;
	node)	LD_PRELOAD=$TRIAL/preload.so node "$TRIAL/node/package.test.mjs" | sed 's/^# //' ;;
	esac
}

refused 'no module' ENOENT
mknod -m 444 /dev/snowflake c 10 243
refused 'a node without the module' ENODEV
ln -sf zero /dev/snowflake
refused 'another device' ENOTTY
rm /dev/snowflake

# One long tick. Ids flow only from its start, which is in two seconds.
epoch=$(($(now_ms) - 58000))
modprobe snowflake machine_id=7 tick_ms=60000 epoch_ms=$epoch worker_bits=3
chmod 0 /dev/snowflake
refused 'no permission' EACCES
chmod 444 /dev/snowflake
each "the device's layout" reports_layout $epoch,60000,41,10,12,3,0
each 'ids come from a cache' has_cache
# V8 keeps its heap out of a child, so no JavaScript can run there.
each_but node 'only the parent keeps the cache after a fork' forks
revoke
refused 'a revoked grant stops the cache' ENODATA
if [[ ${to[node]:-} ]]; then
	tell node ids 1
	check 'node: the async form gives up too' heard ENODATA node
fi

reload machine_id=7 tick_ms=250
each 'the cache ends with its tick' follows_tick

reload machine_id=7 machine_low=1 sequence_bits=10
each 'the order of its fields' reports_layout 1288834974657,1,41,10,10,5,1
check 'all languages at once, with the machine id lowest' at_once 5 0

reload machine_id=7
check 'all languages at once' at_once 60 12
# Go loads no library, and has this among its own tests.
each_but go 'a batch starts again in a clone' redraws
each "the package's own tests" own_tests

all_answer stated state discord
each 'ids are translated to the stated layout' translates discord
reload machine_id=7 layout=tsid
each 'so they are after a reload with another epoch' translates discord
# The machine ids 112 to 127 have 7 above their lowest four bits.
for host in twitter:16 sonyflake:4; do
	stated="${host%:*} epoch_ms=1700000000000"
	reload machine_id=112 machine_count=16 "layout=${host%:*}"
	all_answer stated state "$stated"
	check "all languages at once, with several machine ids of ${host%:*}" at_once 5 "${host#*:}" 63
	each 'their ids are translated' translates "$stated"
done
all_answer stated state discord
reload machine_id=7 layout=instagram
refuses 'a reload with other bits' EPROTO discord
all_answer stated state instagram epoch_ms=8000000000000
refuses "a time before the stated layout's years" EDOM 'instagram epoch_ms=8000000000000'
all_answer stated state

reload machine_id=7 max_lead_s=10 time_bits=20 epoch_ms=$(($(now_ms) - 1000))
cat /dev/snowflake >/dev/null
date -s '-100 seconds' >/dev/null
eventually 60 fails cat /dev/snowflake &>/dev/null
refused 'a clock that went back too far' ETIME
date -s '+1200 seconds' >/dev/null
snowflake resync &>/dev/null || true
eventually 60 grep -q spent $sysfs/state
refused 'a spent layout' EOVERFLOW
finish
