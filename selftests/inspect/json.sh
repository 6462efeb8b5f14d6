#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# JSON as exports and APIs write it.

. "$(dirname "$0")/input.sh"

lines()
{
	each_gives_both <<-'END'
		{"id":@A,"n":1}\n{"n":2,"id":"@B"}\n
		Export\n{"a":{"key":"@A"},"tags":["@O"]}\n\n{"a":{"key":@B}}\n
		{"order_id":@A,"items":[{"id":@O}]}\n{"order_id":@B,"items":[]}\n
		{"_id":{"$numberLong":"@A"},"at":{"$date":{"$numberLong":"1700000000123"}}}\n{"_id":{"$numberLong":"@B"}}
		 row_to_json\n------\n {"id":@A}\n {"id":@B}\n(2 rows)\n
		{\n  "id": @A\n}\n{\n  "id": @B\n}\n
		[1,@A]\n[2,@B]\n
		{"note":1}\t@A\n{"note":2}\t@B\n
		[1] @A\n[2] @B\n
	END
	gives_both "$(decode $a $b)"
	gives_both '{"id":@O,"user":{"id":@A}}\n{"id":@O,"user":{"id":@B}}\n' --column user.id
	same "$(snowflake convert <<<'{"id":18446744073709551615}')" 18446744073709551615
	same "$(snowflake convert <<<"[7,$a]")" $a
}

arrays()
{
	each_gives_both <<-'END'
		[@A,@B]
		["@A", "@B"]\n
		[\n  "@A",\n  "@B"\n]\n
		[\n  @A, @B,\n]\n
		[\n@A\n@B\n]\n
		[\n  @An,\n  @Bn\n]\n
		[\n{"id":@A},\n{"id":@B}\n]\n
		[[1,@A],[2,@B]]
		[\n [\n  1,\n  @A\n ],\n [\n  2,\n  @B\n ]\n]\n
		[{"id":@A}]\n[]\n[{"id":@B,"text":"caf\xe9 ]},"}]\n
		\xef\xbb\xbf[\r\n\t{\r\n\t\t"id": @A\r\n\t},\r\n\r\n\t{\r\n\t\t"id": @B\r\n\t}\r\n]
		```json\n[{"id":@A},{"id":@B}]\n```\n
	END
	same "$(iconv -t UTF-16 <<<"[{\"id\":$a},{\"id\":$b}]" | decode)" "$(decode $a $b)"
	quiet decode <<<'[]'
	quiet decode <<<'{"data":[],"total":0}'
}

pages()
{
	each_gives_both <<-'END'
		{"data":[{"id":"@A","author_id":"@O"},{"id":"@B"}],"includes":{"users":[{"id":"@O"}]},"meta":{"newest_id":"@O"}}
		{\n "total": 2,\n "tags": ["x"],\n "result": {\n  "items": [\n   {"key": @A},\n   {"key": @B}\n  ]\n }\n}\n
		{"ids":[@A,@B],"next_cursor":@O}
		{"guild":{"id":"@O"},"channel_id":"@O","messages":[{"id":"@A","author":{"id":"@O"}},{"id":"@B"}]}
		{"data":[{"id":@A}],"meta":{"oldest_id":@O}}\n{"data":[{"id":@B}]}\n
	END
	gives_both '{"data":[{"id":@O,"author_id":@A},{"author_id":@B}]}' --column author_id

	says 1 "under 'users' or 'posts'" '{"users":[{"id":@O}],"posts":[{"id":@A},{"id":@B}]}'
	gives_both "$(<in)" --column posts.id

	says 0 'line 2: this value lacks the array' '{"data":[{"id":@A}]}\n{"error":"too many requests"}\n' $a
	says 0 "the array under 'mentions' is not read" '{"id":@A,"mentions":[{"id":@O}]}' $a
}

# The first id is one that a double cannot hold.
discord_package()
{
	cat >in <<-END
		[
		  {
		    "ID": 1035342667379599058,
		    "Timestamp": "2022-10-28 00:01:48",
		    "Contents": "$other",
		    "Attachments": ""
		  },
		  {"ID": 175928847299117063, "Timestamp": "2016-04-30 11:18:25", "Contents": "", "Attachments": ""}
		]
	END
	same "$(snowflake convert <in | xargs)" '1035342667379599058 175928847299117063'
	contains "$(snowflake match <in)" 'layout=discord '
}

twitter_archive()
{
	cat >in <<-END
		window.YTD.tweets.part0 = [
		  {
		    "tweet" : {
		      "edit_info" : { "initial" : { "editTweetIds" : [ "$other" ], "editableUntil" : "2018-10-10T20:49:24.000Z" } },
		      "entities" : { "user_mentions" : [ { "id_str" : "$other" } ] },
		      "in_reply_to_status_id_str" : "$other",
		      "id" : 1050118621198921700,
		      "id_str" : "1050118621198921728",
		      "created_at" : "Wed Oct 10 20:19:24 +0000 2018"
		    }
		  }
		]
	END
	refused 0 'read from column 6 (tweet.id_str)' snowflake convert <in
	same "$(<out)" 1050118621198921728
	same "$(tr -d '\n' <in | snowflake convert --column in_reply_to_status_id_str)" $other
	same "$(snowflake match <in)" 'layout=twitter not_before_ms=1539202764212'
	same "$(snowflake backfill --layout mastodon --machine-id 0 <in)" $((1539202764000 << 16))
}

bad_json()
{
	says 1 'floating point' '{"id":1.7245511109721580e18}\n{"id":@A}\n{"id":\n{"id":x}\n{}\n{"id":"@O\\u00001"}\n{"id":@B}\n' $a $b
	same "$(grep -Ec 'line 3: .*cut short|line 4: not valid JSON|line 5: .*empty|line 6: .*digit' err)" 4

	says 1 'line 1: not valid JSON: the value that begins here is cut short' '[\n@A,\n@B,\n17245511\n' $a $b
	says 1 'the rest is not read' '[\n{"id":@A},\n{"id" @O},\n{"id":@B}\n]\n' $a
	says 1 'line 1: not valid JSON: a string is not closed' '{"id":"@O\n{"id":@A}\n{"id":@O]\n{"n":1 "id":@O}\n{"id":@B}\n' $a $b
	says 1 'line 3: not valid JSON' '[\n@A,\n17245511x0972157958\n]\n' $a
	says 1 "'' is empty (element 2)" '[{"id":@A},{"id":null},{"id":@B}]' $a $b

	refused 1 'nested over 2048' decode < <(printf '[%.0s' {1..5000})
	refused 1 'over 1 MiB' decode < <(printf '[{"id":%s,"text":"%2000000s"}]' $a '')
	refused 1 'over 262144 bytes' decode < <(printf '[{"id":%s},{%s"id":1}]' $a "$(printf '"key%d":1,' {1..40000})")
}

# What a parser might clamp, round or refuse. The padding puts an id across two pieces of a line.
exact_values()
{
	local number padding

	for number in 18446744073709551616 -9223372036854775809 "1$(printf %02000d 0)" 1e999; do
		gives_both "{\"id\":@A,\"n\":$number}\n{\"n\":$number,\"id\":@B}\n" --column id
		refused 1 'line 1' snowflake convert <<<"{\"id\":$number}"
		same "$(<out)" ''
	done
	gives_both '{"text":"\\ud83d","\\u0069d":@A}\n{"text":"\\"}\\\\","id":@B}\n' --column id
	for padding in 65515 65516 65517 65530 65535; do
		gives_both "[$(printf %${padding}s '')@A,@B]"
	done
}

# Past all that is held to find the rows, on one line and on many.
large_inputs()
{
	seq $a $((a + 29999)) >ids
	sed 's/.*/{"id":&,"text":"a, b"},/; $s/,$/]}/; 1i {"data":[' ids >in
	snowflake convert <in | cmp - ids
	tr -d '\n' <in | snowflake convert | cmp - ids
	sed 's/.*/{"id":&}/; 200s/{/{"new":1,/; 300q' ids | snowflake convert | cmp - <(head -n 300 ids)
	gives_both "[{\"text\":\"$(printf %100000s '')\",\"id\":@A},{\"id\":@B}]"
	gives_both "{$(printf '"k%d":1,' {1..5000})\"id\":@A}\n{\"id\":@B}\n"
}

check 'JSON lines' lines
check 'arrays, however they are laid out' arrays
check 'a page whose rows are under one key' pages
check "Discord's data package" discord_package
check 'a Twitter archive' twitter_archive
check 'bad JSON is named, and gives no wrong id' bad_json
check 'numbers of any size are read exactly' exact_values
check 'large inputs lose no row' large_inputs
finish
