// SPDX-License-Identifier: MIT

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

/* What a shell would have seen, had our parent not ignored the signal. */
static int closed_pipe_status = 128 + SIGPIPE;

static _Noreturn void write_failed(void)
{
	if (errno == EPIPE)
		exit(closed_pipe_status);
	die(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
}

void print(const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vprintf(format, args);
	va_end(args);
	if (length < 0)
		write_failed();
}

void print_json_string(const char *key, const char *text)
{
	print(",\"%s\":\"", key);
	for (; *text; text++)
		print("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
	print("\"");
}

void output_put(const void *data, size_t size)
{
	if (fwrite(data, 1, size, stdout) != size)
		write_failed();
}

void output_write(const void *data, size_t size)
{
	output_put(data, size);
	if (fflush(stdout))
		write_failed();
}

void output_allow_closed_pipe(void)
{
	signal(SIGPIPE, SIG_IGN);
	closed_pipe_status = EXIT_SUCCESS;
}

int output_close(int status)
{
	/* NFS reports a full disk at close. Having no output to close is no loss. */
	if (fflush(stdout) || (fclose(stdout) && errno != EBADF))
		write_failed();
	return status;
}
