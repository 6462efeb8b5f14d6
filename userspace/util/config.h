/* SPDX-License-Identifier: MIT */
/*
 * Settings, as text. Each is both an option and a key of a configuration file.
 *
 * Messages reach logs, and a slip can put a password anywhere. So a value that is written
 * like one is refused, and no message repeats a line, a key or an address that it refuses.
 */
#ifndef UTIL_CONFIG_H
#define UTIL_CONFIG_H

#include <getopt.h>
#include <stdbool.h>

#include "fault.h"

#define CONFIG_SETTINGS_MAX 32
/* A set of settings has one bit for each, by its place in the table. */
#define SETTING(number) (1U << (number))

/**
 * struct setting - a row of a program's table, which ends with a row of zeroes
 * @name: of the option and of the key
 * @group: settings of which only one may be set
 * @needs: settings of which one must be set as well
 * @is_path: in a file, its value must be an absolute path
 * @is_optional: the option may come without a value, which is then "yes"
 */
struct setting {
	const char *name;
	unsigned int group;
	unsigned int needs;
	bool is_path;
	bool is_optional;
};

/* The caller sets @settings. A value is NULL until it is set. */
struct config {
	const struct setting *settings;
	const char *values[CONFIG_SETTINGS_MAX];
};

/* Fills in getopt_long()'s row for each setting, whose value is @base plus its number. */
void config_options(const struct config *config, struct option *options, int base);

/* The rest return 0 or -EINVAL. */
int config_set(struct config *config, int number, const char *value, struct fault *fault);

/* Call it for the value of every option, which may be NULL. The fault calls that @name. */
int config_refuse_password(const char *name, const char *value, struct fault *fault);

/* Cuts up @text, as text_clean() left it, and points into it. */
int config_parse(struct config *config, char *text, struct fault *fault);

/* Parses a file, whose text is kept until the next call. Also fails as text_read() does. */
int config_read(struct config *config, const char *path, struct fault *fault);

/* Takes from @file each setting that @config has not set, nor excluded by another. */
void config_merge(struct config *config, const struct config *file);

/* Does each setting have the others that it needs? */
int config_check(const struct config *config, struct fault *fault);

#endif /* UTIL_CONFIG_H */
