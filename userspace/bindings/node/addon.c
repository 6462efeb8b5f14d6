// SPDX-License-Identifier: MIT
/*
 * The Node-API half of the package; lib/device.js says what each function does. Node gives
 * each worker thread an instance of its own, so nothing here is shared.
 */

#define NAPI_VERSION 8
#include <errno.h>
#include <fcntl.h>
#include <node_api.h>
#include <stdlib.h>
#include <unistd.h>

#include "source.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

struct wait {
	napi_async_work work;
	napi_deferred deferred;
	/* A copy of its own, since the source may be closed meanwhile. With -1, it only sleeps. */
	int fd;
	int error;
};

/* A Node-API call that fails leaves its result NULL, which JavaScript sees as undefined. */
static napi_value number(napi_env env, double value)
{
	napi_value result = NULL;

	napi_create_double(env, value, &result);
	return result;
}

static napi_value text(napi_env env, const char *value)
{
	napi_value result = NULL;

	napi_create_string_utf8(env, value, NAPI_AUTO_LENGTH, &result);
	return result;
}

static int64_t integer(napi_env env, napi_value value)
{
	int64_t result = 0;

	napi_get_value_int64(env, value, &result);
	return result;
}

/* Stores two arguments, and returns the source that the function is a method of. */
static struct source *unpack(napi_env env, napi_callback_info info, napi_value args[2])
{
	void *source = NULL;
	size_t count = 2;

	napi_get_cb_info(env, info, &count, args, NULL, &source);
	return source;
}

static napi_value refill(napi_env env, napi_callback_info info)
{
	napi_value args[2], result = NULL;
	struct source *source = unpack(env, info, args);
	uint64_t id;
	int err;

	err = source_refill(source, integer(env, args[0]), &id);
	if (err)
		return number(env, err);
	napi_create_bigint_uint64(env, id, &result);
	return result;
}

static napi_value wait_here(napi_env env, napi_callback_info info)
{
	napi_value args[2];

	source_wait(unpack(env, info, args)->device.fd, -EAGAIN);
	return NULL;
}

static void wait_execute(napi_env env, void *data)
{
	const struct wait *wait = data;

	source_wait(wait->fd, wait->error);
	close(wait->fd);
}

static void wait_complete(napi_env env, napi_status status, void *data)
{
	struct wait *wait = data;

	napi_resolve_deferred(env, wait->deferred, number(env, 0));
	napi_delete_async_work(env, wait->work);
	free(wait);
}

static napi_value wait_in_pool(napi_env env, napi_callback_info info)
{
	napi_value args[2], promise;
	struct source *source = unpack(env, info, args);
	struct wait *wait = calloc(1, sizeof(*wait));

	if (wait) {
		wait->fd = fcntl(source->device.fd, F_DUPFD_CLOEXEC, 0);
		wait->error = integer(env, args[0]);
		if (!napi_create_async_work(env, NULL, text(env, "devsnowflake"), wait_execute,
					    wait_complete, wait, &wait->work) &&
		    !napi_create_promise(env, &wait->deferred, &promise) &&
		    !napi_queue_async_work(env, wait->work))
			return promise;
		if (wait->work)
			napi_delete_async_work(env, wait->work);
		close(wait->fd);
		free(wait);
	}
	napi_throw_error(env, NULL, "cannot start a wait for " SNOWFLAKE_PATH);
	return NULL;
}

static napi_value copies(napi_env env, napi_callback_info info)
{
	napi_value args[2];
	struct source *source = unpack(env, info, args);
	uint64_t generation = 0;
	bool exact;

	napi_get_value_bigint_uint64(env, args[0], &generation, &exact);
	return number(env, source_copies(source, generation));
}

static napi_value explain(napi_env env, napi_callback_info info)
{
	napi_value args[2];
	const struct source *source = unpack(env, info, args);

	return text(env, source_explain(source, integer(env, args[0])));
}

static napi_value close_device(napi_env env, napi_callback_info info)
{
	napi_value args[2];

	source_close(unpack(env, info, args));
	return NULL;
}

static void destroy(napi_env env, void *pages, void *source)
{
	source_destroy(source);
	free(source);
}

static napi_value object(napi_env env, const napi_property_descriptor *properties, size_t count)
{
	napi_value result;

	if (napi_create_object(env, &result) ||
	    napi_define_properties(env, result, count, properties))
		return NULL;
	return result;
}

static napi_value layout_text(napi_env env, const struct snowflake_layout *layout)
{
	char line[SNOWFLAKE_LAYOUT_TEXT_SIZE] = "";

	snowflake_layout_format(layout, line, sizeof(line));
	return text(env, line);
}

static napi_value handle_of(napi_env env, struct source *source, napi_value pages)
{
	const napi_property_descriptor properties[] = {
		{ "host", .value = layout_text(env, &source->device.host) },
		{ "grantWaitMs", .value = number(env, SNOWFLAKE_GRANT_WAIT_MS) },
		{ "pages", .value = pages },
		{ "refill", .method = refill, .data = source },
		{ "waitHere", .method = wait_here, .data = source },
		{ "waitInPool", .method = wait_in_pool, .data = source },
		{ "copies", .method = copies, .data = source },
		{ "explain", .method = explain, .data = source },
		{ "close", .method = close_device, .data = source },
	};

	return object(env, properties, ARRAY_SIZE(properties));
}

static napi_value refusal(napi_env env, int err, const char *message)
{
	const napi_property_descriptor properties[] = {
		{ "error", .value = number(env, err) },
		{ "message", .value = text(env, message) },
	};

	return object(env, properties, ARRAY_SIZE(properties));
}

static napi_value open_device(napi_env env, napi_callback_info info)
{
	struct source *source = calloc(1, sizeof(*source));
	char stated[SNOWFLAKE_LAYOUT_TEXT_SIZE];
	napi_value args[2], pages;
	int err;

	if (!source)
		return refusal(env, -ENOMEM, snowflake_strerror(ENOMEM));

	unpack(env, info, args);
	if (napi_get_value_string_utf8(env, args[0], stated, sizeof(stated), NULL))
		err = -EINVAL;
	else
		err = source_open_text(source, stated);
	if (err) {
		napi_value result = refusal(env, err, source_explain(source, err));

		free(source);
		return result;
	}

	/* The buffer owns the source, and the handle keeps the buffer. */
	if (napi_create_external_arraybuffer(env, source->page, source->size, destroy, source,
					     &pages)) {
		source_close(source);
		napi_throw_error(env, NULL, "this runtime cannot map " SNOWFLAKE_PATH);
		return NULL;
	}
	return handle_of(env, source, pages);
}

NAPI_MODULE_INIT()
{
	const napi_property_descriptor functions[] = {
		{ "open", .method = open_device },
	};

	napi_define_properties(env, exports, ARRAY_SIZE(functions), functions);
	return exports;
}
