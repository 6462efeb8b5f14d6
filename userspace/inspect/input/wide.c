// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "../../snowflake/id.h"
#include "../../util/text.h"
#include "wide.h"

#define HEX DIGITS "abcdefABCDEF"
#define ALNUM HEX "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ"

#define UUID_DIGITS 32
#define ULID_DIGITS 26
#define OBJECTID_DIGITS 24
/* Room for a value with all that may stand around it. */
#define WRAPPED_MAX 128

static bool consists_of(const char *text, const char *characters, size_t length)
{
	return strspn(text, characters) == length && !text[length];
}

/* What lies between @head and @tail, in @buffer; or @text if it lacks them. */
static const char *unwrap(const char *text, const char *head, const char *tail,
			  char buffer[WRAPPED_MAX])
{
	size_t length = strlen(text), outer = strlen(head) + strlen(tail);

	if (length < outer || length >= WRAPPED_MAX || strncasecmp(text, head, strlen(head)) != 0 ||
	    strcmp(text + length - strlen(tail), tail) != 0)
		return text;

	memmove(buffer, text + strlen(head), length - outer);
	buffer[length - outer] = '\0';
	return text_tidy(buffer);
}

/* As RFC 9562 and as Windows write one. */
static const char *unwrap_uuid(const char *text, char buffer[WRAPPED_MAX])
{
	return unwrap(unwrap(text, "urn:uuid:", "", buffer), "{", "}", buffer);
}

/* As MongoDB's shell, its drivers and its exports write one. */
static const char *unwrap_objectid(const char *text, char buffer[WRAPPED_MAX])
{
	int end = 0;

	if (sscanf(text, "{ \"$oid\" : \"%64[^\"]\" }%n", buffer, &end) == 1 && end && !text[end])
		return buffer;
	return unwrap(text, strncmp(text, "new ", 4) ? "ObjectId(" : "new ObjectId(", ")", buffer);
}

static bool is_decimal(const char *text)
{
	return !text[strspn(text, DIGITS)];
}

bool wide_recognise(const char *text, enum snowflake_scheme *scheme)
{
	char buffer[WRAPPED_MAX];

	if (is_decimal(text))
		return false;
	if (consists_of(text, ALNUM, ULID_DIGITS)) {
		*scheme = SNOWFLAKE_ULID;
		return true;
	}

	if (unwrap_objectid(text, buffer) != text) {
		*scheme = SNOWFLAKE_OBJECTID;
		return true;
	}

	text = unwrap_uuid(text, buffer);
	*scheme = SNOWFLAKE_UUID7;
	return strspn(text, ALNUM) == 8 && text[8] == '-';
}

const char *wide_hint(const char *text)
{
	if (is_decimal(text))
		return NULL;
	if (consists_of(text, HEX, OBJECTID_DIGITS))
		return "is not a decimal id; if it is an ObjectId, give --format objectid";
	if (consists_of(text, HEX, UUID_DIGITS))
		return "is not a decimal id; if it is a UUID without hyphens, give --format uuid7";
	return NULL;
}

static const char *parse_uuid(const char *text, struct snowflake_wide *value)
{
	char buffer[WRAPPED_MAX], hyphened[SNOWFLAKE_WIDE_TEXT_SIZE];

	text = unwrap_uuid(text, buffer);
	if (consists_of(text, HEX, UUID_DIGITS)) {
		snprintf(hyphened, sizeof(hyphened), "%.8s-%.4s-%.4s-%.4s-%.12s", text, text + 8,
			 text + 12, text + 16, text + 20);
		text = hyphened;
	}
	if (!snowflake_wide_parse(SNOWFLAKE_UUID7, text, value))
		return NULL;
	if (!is_decimal(text) && !snowflake_wide_parse(SNOWFLAKE_ULID, text, value))
		return "is not a UUID but a ULID; 'snowflake convert --from ulid --to uuid' writes it as one";
	return "is not a UUID, which is hexadecimal digits in groups of 8-4-4-4-12";
}

const char *wide_parse(enum snowflake_scheme scheme, const char *text, struct snowflake_wide *value)
{
	char buffer[WRAPPED_MAX];
	int err;

	switch (scheme) {
	case SNOWFLAKE_ULID:
		err = snowflake_wide_parse(scheme, text, value);
		if (err == -ERANGE)
			return "is over 128 bits; a ULID begins with 0 to 7";
		if (err && !parse_uuid(text, value))
			return "is not a ULID but a UUID; 'snowflake convert --from uuid --to ulid' writes it as one";
		return err ? "is not a ULID, which is 26 digits and letters, without U" : NULL;
	case SNOWFLAKE_OBJECTID:
		err = snowflake_wide_parse(scheme, unwrap_objectid(text, buffer), value);
		return err ? "is not an ObjectId, which is 24 hexadecimal digits" : NULL;
	default:
		return parse_uuid(text, value);
	}
}

const char *wide_name(enum snowflake_scheme scheme, const struct snowflake_wide *value)
{
	static const char *const uuids[16] = {
		NULL, "uuid1", "uuid2", "uuid3", "uuid4", "uuid5", "uuid6", "uuid7", "uuid8",
	};
	const char *name = uuids[value->bytes[6] >> 4];

	if (scheme == SNOWFLAKE_ULID)
		return "ulid";
	if (scheme == SNOWFLAKE_OBJECTID)
		return "objectid";
	return name && value->bytes[8] >> 6 == 2 ? name : "uuid";
}
