/* SPDX-License-Identifier: MIT */
/* The command's use of the device. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <snowflake.h>

#define DEVICE "/dev/snowflake"

/* Returns 0 or a negative errno, and says nothing. */
int device_info(struct snowflake_info *info);

/* Ids a second, when every tick is full. */
double device_ceiling(const struct snowflake_info *info);

/* Ends the program with what @error means and how to mend it. */
_Noreturn void device_fail(int error);

/*
 * An ioctl that the library does not offer, since it is the administrator's.
 * Returns 0 or a negative errno, but without privilege it ends the program and
 * says to run @command with sudo.
 */
int device_administer(unsigned int request, void *arg, const char *command);

#endif /* CLI_DEVICE_H */
