#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ids as people have them: decode's and convert's input.

. "$(dirname "$0")/input.sh"

oid=507c7f79bcf86cd7994f6c0e

headings()
{
	each_gives_both <<-'END'
		id\n@A\n@B\n
		\xef\xbb\xbf"Tweet ID"\r\n@A\r\n@B
		Top 10 orders, as of 2026-03-03 14:00\n\nid\n@A\n@B\n
		Orders\n======\n@A\n@B\n
		```\n@A\n@B\n```\n
		id\n@A\nid\n@B\n
	END
	says 0 "line 1: 'Tweet ID' is taken for a heading" 'Tweet ID\n@A\n' $a
	same "$(decode <<<id 2>&1)" ''
	refused 1 'not a decimal digit' decode <<<hello
}

csv()
{
	each_gives_both <<-'END'
		id,name\n@A,ann\n@B,bob\n
		n;price;key\n1;1,50;@A\n2;2,25;@B\n
		when\tms\tid\n2023-11-14 22:13:20.123456+00\t1700000000123\t@A\n\t\t@B\n
		1,@A,\n2,@B,x\n
		@A,\n@B,x\n
		text,id\n"one, ""two""\n\n--\nthree @O four five",@A\na;b|c,"@B"\n
		sep=;\nExported;2024-01-31\nRows;2\n\nname;id\nann;="@A"\n;\nbob;@B\n
		id, latitude, mail\n@A, 40.712775999999998, u123456789@example.org\n@B, 1.25E+01, x\n
		ID                   TIME\n@A  2023-11-14 22:13:20\n@B  2023-11-14 22:13:20\n
	END
	gives_both "text,id\n$(printf 'x%.0s' {1..5000}),@A\ny,@B\n"
	input 'id,name\n@A,ann\n@B,bob\n'
	same "$(printf '\xef\xbb\xbf' | cat - in | iconv -f UTF-8 -t UTF-16LE | decode)" "$(decode $a $b)"
}

drawn_tables()
{
	each_gives_both <<-'END'
		         id          \n---------------------\n @A\n @B\n(2 rows)\n\n
		 n |         id          | note\n---+---------------------+------\n 1 | @A | "a\n   | @B | b, c\n(2 rows)\n
		n|id\n1|@A\n2|@B\n(2 rows)\n
		+-----+\n| id  |\n+-----+\n| @A |\n| @B |\n+-----+\n2 rows in set (0.00 sec)\n
		mysql> SELECT n, id FROM t WHERE id > @O;\n+--+--+\n| n | id |\n+--+--+\n| NULL | @A |\n| 2 | @B |\n+--+--+\n
		| id | n |\n|:---|--:|\n| @A | 1 |\n| @B | 2 |\n
	END
	gives_both '| x | y |\n| @O | @A |\n| @O | @B |\n' --column 2
}

# Of sqlite3, DuckDB, psql and ClickHouse, in turn.
boxes()
{
	each_gives_both <<-'END'
		┌────┬───┐\n│ id │ n │\n├────┼───┤\n│ @A │ a|b │\n├────┼───┤\n│ @B │ │\n└────┴───┘\n
		┌────┐\n│ key │\n│ int64 │\n├────┤\n│ @A │\n│ @B │\n├────┤\n│ 2 rows │\n└────┘\n
		┌──┬──┐\n│ n │ id │\n│ int32 │ int64 │\n├──┼──┤\n│ 1 │ @A │\n│ 2 │ @B │\n├──┴──┤\n│ 2 rows  2 columns │\n└──┘\n
		┌────┐\n│ id │\n│ int64 │\n├────┤\n│ @A │\n│ @B │\n└────┘\n  2 rows  \n
		 n │ id\n───┼────\n   │ @A\n 2 │ @B\n(2 rows)\n
		╔═══╦════╗\n║ n ║ id ║\n╠═══╬════╣\n║ 1 ║ @A ║\n║ 2 ║ @B ║\n╚═══╩════╝\n
		   ┌─n─┬───id─┐\n1. │ 1 │ @A │\n   └───┴──┘\n   ┌──n─┬─id─┐\n2. │ 22 │ @B │\n   └──n─┴─id─┘\n\n2 rows in set. Elapsed: 0.001 sec.\n
		   ┏━━━━┓\n   ┃ id ┃\n   ┡━━━━┩\n1. │ @A │ -- 1.72 quintillion\n   ├────┤\n2. │ @B │ -- 1.72 quintillion\n   └────┘\n
		name,id\n├── a,@A\nb ─ c,@B\n
		a│b|@A\nc|@B\n
	END
	gives_both '┌─x─┬─y─┐\n│ @O │ @A │\n│ @O │ @B │\n└─┴─┘\n' --column y
	says 1 '40 shown' '┌──┐\n│ id │\n│ int64 │\n├──┤\n│ @A │\n├──┤\n│ 100 rows (40 shown) │\n└──┘\n' $a
}

several_columns()
{
	local form='n,user_id,Order\n1,,@A\n2,@O,@B\n' wanted

	says 1 'could hold the ids: 2 (user_id), 3 (Order); choose with --column NAME|N' "$form"
	refused 2 "no column 'x', only 1 (n), 2 (user_id), 3 (Order)" decode --column x <in
	refused 2 'no column' decode --column 4 <in
	refused 2 'no column' decode --column 0 <in
	for wanted in Order order 3; do
		gives_both "$form" --column $wanted
	done
	says 1 '1 (id), 2 (author_id)' '{"id":@A,"author_id":"@O"}\n'
	says 1 '1 (id), 2 (user)' 'id,user\n1.72455E+18,@O\n'
}

damaged_first_rows()
{
	local bad form

	for bad in 17245511109721579O7 x$a 1.72455E+18 1,72455E+18 1,724,551,110,972,157,957 "-$a" \
		'172455111 0972157957' NULL '#VALUE!' 12x '１７２４５５１１１０' 017f22e2-79b0-7cc3-98c4-dc0c0c0739; do
		for form in "$bad\n@B\n" "key\tname\n$bad\tann\n@B\tbob\n"; do
			says 1 ": '" "$form" $b
		done
	done
	says 1 "line 2: 'oops'" 'id\noops\n@B\n' $b
	says 1 "line 1: '' is empty" ',ann,1\n@B,bob,2\n' $b
}

broken_rows()
{
	says 1 "line 3: 'x' begins a row with more cells" 'name,id\nann,@A\nx,1,@O\nbob,@B\n"open,@O\n' $a $b
	contains "$(<err)" 'opens a quote that is not closed'
	refused 1 'over 1024 cells' decode < <(printf 'id,n\n%s,1\n%s,1\n' $a $b; seq -s , 2000)
}

# Past the lines that are held to find the columns.
long_tables()
{
	seq $a $((a + 299)) >ids
	same "$(sed 's/.*/"a\nb",&/; 1i text,id' ids | snowflake convert)" "$(<ids)"
}

rounded_columns()
{
	local form

	for form in 'id,n\n1724551110972150000,1\n20,2\n1593572310593800000,3\n' \
		'[1035342667379599100,1724551110972158000,1593572310593806300]'; do
		input "$form"
		refused 0 'every long id ends in zeros' decode <in
		refused 0 'every long id ends in zeros' snowflake convert <in
	done
	decode 1724551110972150000 1593572310593800000 $a >out 2>err
	decode 1724551110972150000 1000000 2000000 >out 2>>err
	same "$(<err)" ''
}

files_as_arguments()
{
	echo $a >rows.csv
	refused 1 "'rows.csv' is a file; give it on standard input" decode rows.csv
	refused 1 'standard input' snowflake convert rows.csv
	refused 1 'standard input' snowflake backfill --machine-id 1 rows.csv
	refused 2 'standard input' snowflake match rows.csv
}

wrapped_ids()
{
	local forms=("${a}L" "${a}n" "${a}_25025320" "https://twitter.com/jack/status/$a"
		"https://x.com/i/web/status/$a?s=20" "x.com/12345/status/$a/photo/1"
		"https://discord.com/channels/$other/$b/$a" "https://ptb.discordapp.com/channels/@me/$b/$a"
		"https://mastodon.social/@ann@example.org/$a" "https://example.org/users/ann/statuses/$a/")

	same "$(printf '%s\n' "${forms[@]}" | decode | uniq -c | xargs)" "${#forms[@]} $(decode $a | xargs)"
	refused 0 'give --layout discord' decode "${forms[6]}"
	same "$(snowflake decode --layout discord https://discord.com/channels/1/2/175928847299117063 2>&1 >out)" ''
	refused 1 'not the address of' decode "https://discord.com/channels/$other/$b"
	refused 1 'not a decimal digit' decode 1_000
	refused 1 'over 64 bits' decode "${a}0000L"
	refused 1 'signed 64-bit column shows an id whose top bit is set; unsigned, it is 9223372036854775809' \
		decode -9223372036854775807
}

# shellcheck disable=SC2016 # $oid is a key
wrapped_objectids()
{
	local form wanted

	wanted=$(decode --format objectid $oid)
	for form in "new ObjectId('$oid')" "ObjectId(\"$oid\")" '{"$oid":"'$oid'"}' '{ "$oid" : "'$oid'" }'; do
		same "$(decode "$form")" "$wanted"
		same "$(decode --format objectid <<<"$form")" "$wanted"
	done
	same "$(decode <<<'{"n":1,"_id":{"$oid":"'$oid'"}}')" "$wanted"
	same "$(decode --format objectid <<<$'n,key\n1,'$oid)" "$wanted"
}

converts()
{
	local ulid=01ARYZ6S41TSV4RRFFQ69G5FAV uuid=01563df3-6481-d676-4c61-efb99302bd5b

	same "$(snowflake convert --from ulid --to uuid $ulid)" $uuid
	same "$(snowflake convert --from uuid7 --to ulid <<<$'n,id\n1,'"${uuid^^}")" $ulid
	same "$(snowflake convert --to hex $a)" "$(printf %016x $a)"
	same "$(snowflake convert --from base58 --to json <<<$'id\n4jgmnx8Js8A')" '"1428076403798048768"'
	same "$(snowflake convert --to binary $a | od -An -tu8 | xargs)" $a
	refused 1 "line 1: '4jgmnx8Js80'" snowflake convert --from base58 <<<$'4jgmnx8Js80\n4jgmnx8Js8A'
	same "$(<out)" 1428076403798048768
	refused 2 'has 64 bits and --to ulid has 128' snowflake convert --to ulid $a
}

check 'a heading or a title is skipped' headings
check 'CSV with commas, semicolons or tabs' csv
check "psql's, mysql's and Markdown's tables" drawn_tables
check 'tables drawn with box characters' boxes
check 'several columns of ids need --column' several_columns
check 'a damaged first row is never a heading' damaged_first_rows
check 'a broken row is named, and the rest decoded' broken_rows
check 'a long table loses no row' long_tables
check 'a column that ends in zeros gets a notice' rounded_columns
check 'a file belongs on standard input' files_as_arguments
check 'addresses, suffixes and negative numbers' wrapped_ids
check 'ObjectIds as drivers and exports write them' wrapped_objectids
check 'convert keeps the bits' converts
finish
