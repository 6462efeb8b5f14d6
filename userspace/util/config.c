// SPDX-License-Identifier: MIT

#include <ctype.h>
#include <errno.h>
#include <regex.h>
#include <string.h>

#include "config.h"
#include "text.h"

#define FILE_MAX 65536
/* As in a connection string, and as in a URL. */
#define PASSWORD_PATTERN "(password|pwd)[[:space:]]*=|:[^/[:space:]]*@"

/* Which of @settings are set? */
static unsigned int set_among(const struct config *config, unsigned int settings)
{
	unsigned int set = 0;

	for (int n = 0; config->settings[n].name; n++)
		set |= config->values[n] ? SETTING(n) : 0;
	return set & settings;
}

static const char *first_name(const struct config *config, unsigned int settings)
{
	return config->settings[ffs(settings) - 1].name;
}

void config_options(const struct config *config, struct option *options, int base)
{
	for (const struct setting *s = config->settings; s->name; s++)
		*options++ = (struct option){
			.name = s->name,
			.has_arg = s->is_optional ? optional_argument : required_argument,
			.val = base++,
		};
}

int config_refuse_password(const char *name, const char *value, struct fault *fault)
{
	regex_t pattern;
	int result;

	if (regcomp(&pattern, PASSWORD_PATTERN, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return fail(fault, EINVAL, "out of memory");
	result = regexec(&pattern, value ?: "", 0, NULL, 0);
	regfree(&pattern);
	if (result == REG_NOMATCH)
		return 0;
	return fail(
		fault, EINVAL,
		"%s must hold no password; put that in a file, and name it with passfile=, etcd-credentials or zookeeper-credentials",
		name);
}

int config_set(struct config *config, int number, const char *value, struct fault *fault)
{
	unsigned int rivals = set_among(config, config->settings[number].group);
	const char *name = config->settings[number].name;

	if (value && !*value)
		return fail(fault, EINVAL, "%s has no value", name);
	if (config->values[number])
		return fail(fault, EINVAL, "%s is set twice", name);
	if (rivals)
		return fail(fault, EINVAL, "%s and %s exclude each other",
			    first_name(config, rivals), name);
	config->values[number] = value ?: "yes";
	return 0;
}

/* The module spells it machine_id, and the shell MACHINE_ID. */
static bool is_named(const char *key, const char *name)
{
	for (; *name; key++, name++) {
		if (*name != (*key == '_' ? '-' : tolower((unsigned char)*key)))
			return false;
	}
	return !*key;
}

/* A comment begins with a '#' that starts a word, outside quotes. */
static void cut_comment(char *line)
{
	for (char *at = line; *at; at++) {
		char *closing = strchr("\"'", *at) ? strchr(at + 1, *at) : NULL;

		if (closing) {
			at = closing;
		} else if (*at == '#' && (at == line || isspace((unsigned char)at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

static int parse_line(struct config *config, char *line, struct fault *fault)
{
	const struct setting *setting = config->settings;
	char *key, *value;

	cut_comment(line);
	value = text_trim(line);
	if (!*value || *value == ';')
		return 0;

	key = text_tidy(strsep(&value, "="));
	if (!value)
		return fail(fault, EINVAL, "it is not of the form KEY = VALUE");
	while (setting->name && !is_named(key, setting->name))
		setting++;
	if (!setting->name)
		return fail(fault, EINVAL, "unknown key");

	value = text_tidy(value);
	if (*value && (strchr("\"'", *value) || strchr("\"'", value[strlen(value) - 1])))
		return fail(fault, EINVAL, "%s has a quote without its partner", key);
	/* A relative path would name another file in each working directory. */
	if (*value && *value != '/' && setting->is_path)
		return fail(fault, EINVAL, "%s is not an absolute path", key);
	return config_refuse_password(key, value, fault) ?:
		       config_set(config, setting - config->settings, value, fault);
}

int config_parse(struct config *config, char *text, struct fault *fault)
{
	for (unsigned int number = 1; text; number++) {
		if (parse_line(config, strsep(&text, "\n"), fault))
			return fail(fault, EINVAL, "line %u: %s", number, fault->text);
	}
	return 0;
}

int config_read(struct config *config, const char *path, struct fault *fault)
{
	static char text[FILE_MAX + 1];
	int err = text_read(path, text, sizeof(text), fault);

	if (!err && config_parse(config, text, fault))
		return fail(fault, EINVAL, "%s, %s", path, fault->text);
	return err;
}

void config_merge(struct config *config, const struct config *file)
{
	for (int n = 0; config->settings[n].name; n++) {
		if (!set_among(config, SETTING(n) | config->settings[n].group))
			config->values[n] = file->values[n];
	}
}

int config_check(const struct config *config, struct fault *fault)
{
	for (int n = 0; config->settings[n].name; n++) {
		unsigned int needs = config->settings[n].needs;

		if (!config->values[n] || !needs || set_among(config, needs))
			continue;
		fault_set(fault, "%s needs %s", config->settings[n].name,
			  first_name(config, needs));
		while ((needs &= needs - 1))
			fault_set(fault, "%s%s%s", fault->text, needs & (needs - 1) ? ", " : " or ",
				  first_name(config, needs));
		return -EINVAL;
	}
	return 0;
}
