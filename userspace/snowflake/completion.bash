# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Completion for the snowflake command.

_snowflake()
{
	local word=$2 previous=$3 choices=
	local formats='dec hex base32 base62 base58 zbase32 uuid7 ulid objectid uuid4'

	# Bash cuts --option=value into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word != = ]] || word=

	if ((COMP_CWORD == 1)); then
		choices="$("$1" --help | awk '/^  [a-z]+  / { print $1 }') --help --version"
	else
		case ${COMP_WORDS[1]}:$previous in
		*:--layout)	choices=$("$1" layouts 2>/dev/null | awk 'NR > 1 && $1 != "custom" { print $1 }') ;;
		gen:--format)	choices="$formats json binary" ;;
		bounds:--format) choices="${formats% uuid4} json binary" ;;
		*:--format)	choices=$formats ;;
		*:--from)	choices="$formats uuid json" ;;
		*:--to)		choices="$formats uuid json binary" ;;
		*:--zone)	choices="UTC $(awk '!/^#/ { print $3 }' /usr/share/zoneinfo/zone.tab 2>/dev/null)" ;;
		*:-n | *:--count | *:--shard | *:--epoch | *:--column | *:--machine-id | *:--*-ms | *:--*-bits) ;;
		*)		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '/^Examples/ { s/.*/--help/; q }' |
					grep -oE -- '--[a-z][a-z-]*|-n\b')
				[[ ${COMP_WORDS[1]} != bounds ]] || choices+=' now today yesterday' ;;
		esac
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -F _snowflake snowflake
