# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A probe is a program that uses one installed package. It answers each line of its
# input with one line, so that one test serves all four languages.
#
#   ids N, batch N           draws N ids, one at a time or as a batch, and gives them
#   next N, fill N           the same, but Go's "next" uses a Local, and Node does not await
#   threads ROUNDS           four threads draw 100 ids a round; gives a list for each
#   fork                     gives a child's next id, and then its parent's
#   state [TEXT]             closes, and states that layout or none for later draws
#   layout
#   close [keep]             with "keep", Go and Java go on using the closed generator
#   parse TEXT, decode LAYOUT ID, bounds LAYOUT FROM TO
#   standin LAYOUT N MACHINE [TIME...]
#                            gives N ids of a new stand-in. MACHINE may be "none". Its clock is
#                            the real one, or gives each time in turn and stays at the last.
#
# These are for a client of snowflake-serve:
#
#   remote [KEY=VALUE...]    closes, and has later draws use servers, or with no key the device.
#                            The keys are url, token, max_age_ms, timeout_ms and clocks, and
#                            values are URL-encoded. "clocks" names a symbolic link, whose text is
#                            the client's wall and monotonic time, in milliseconds.
#   token TEXT               replaces the token
#   settle                   lets the fetch in flight end
#   begin, end               starts a draw in the background; gives its id
#   impatient                draws an id, but ends any wait at once
#
# A layout is its seven fields, with commas. An error is the language's name for it, or
# "invalid" for a bad argument, and then its message.

. "$(dirname "${BASH_SOURCE[0]}")/../rig/scenario.sh"

HERE=$TOP/selftests/bindings
TRIAL=$BUILD/bindings/trial
read -ra LANGUAGES <<<"${LANGUAGES:-python go java node}"
PATH=$TRIAL:$PATH
export PYTHONPATH=$TRIAL/python PYTHONDONTWRITEBYTECODE=1
export CLASSPATH="$TRIAL/java:$TRIAL/java/*"
# These runs are too short to repay the optimising compiler.
JAVA=(java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData)

# probe LANGUAGE [WRAPPER...]
probe()
{
	case $1 in
	python)	"${@:2}" "${PYTHON:-python3}" "$HERE/python/probe.py" ;;
	go)	"${@:2}" "$TRIAL/go/probe" ;;
	java)	"${@:2}" "${JAVA[@]}" Probe ;;
	node)	"${@:2}" node "$TRIAL/node/probe.js" ;;
	esac
}

# each_but LANGUAGE TITLE FUNCTION [ARGUMENT...]: a check for each of the other languages,
# which is the function's last argument.
each_but()
{
	local language

	for language in "${LANGUAGES[@]}"; do
		[[ $language == "$1" ]] || check "$language: $2" "${@:3}" "$language"
	done
}

each()
{
	each_but none "$@"
}
