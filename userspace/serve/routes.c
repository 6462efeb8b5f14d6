// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../util/message.h"
#include "body.h"
#include "connections.h"
#include "routes.h"
#include "supply.h"
#include "tokens.h"

#define IDS_MAX 10000
#define RUNS_IDS_MAX 65536
/* A body is refused. One of over this size is not even read to its end. */
#define BODY_MAX 8192
#define SENTENCE_SIZE 640
#define NO_TOKEN "send one of the server's tokens, as 'Authorization: Bearer TOKEN'"

struct request {
	/* First, so that its address is the request's. */
	struct order order;
	struct body body;
	struct MHD_Connection *connection;
	/* Set in a request for ids. */
	struct account *account;
	size_t upload_size;
	char fault[SENTENCE_SIZE];
};

atomic_bool routes_draining;
atomic_int routes_unfinished;

/* Takes over @response. No cache may keep an answer, and no browser may guess its type. */
static enum MHD_Result answer(struct request *request, unsigned int status, const char *type,
			      struct MHD_Response *response)
{
	enum MHD_Result result;

	MHD_add_response_header(allocated(response), "Cache-Control", "no-store");
	MHD_add_response_header(response, "Content-Type", type);
	if (status != 200)
		MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (status == 401)
		MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
	if (status == 405)
		MHD_add_response_header(response, "Allow", request->account ? "POST" : "GET, HEAD");
	/* A load balancer can move a client to another server only when it connects again. */
	if (status == 503 || routes_draining)
		MHD_add_response_header(response, "Connection", "close");

	if (request->account)
		metrics_count(request->account, status, status == 200 ? request->order.done : 0);
	connection_set_sending(request->connection, true);
	result = MHD_queue_response(request->connection, status, response);
	MHD_destroy_response(response);
	return result;
}

/* @sentence may repeat a client's text, so it is escaped. */
static enum MHD_Result tell(struct request *request, unsigned int status, const char *sentence)
{
	char line[SENTENCE_SIZE + 1] = "";

	escape(line, SENTENCE_SIZE, sentence);
	line[strlen(line)] = '\n';
	return answer(request, status, "text/plain",
		      MHD_create_response_from_buffer(strlen(line), line, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result deliver(struct request *request)
{
	struct order *order = &request->order;
	int error = order->error;

	if (error == -ETIMEDOUT)
		return tell(request, 503,
			    "this host could not issue so many ids in 5 s; ask for fewer");
	if (error)
		return tell(request, error == -EPROTO || error == -EDOM ? 409 : 503,
			    snowflake_device_explain(&order->view, error));

	request->body.order = order;
	return answer(request, 200, order->form == FORM_JSON ? "application/json" : "text/plain",
		      body_response(&request->body));
}

static enum MHD_Result read_parameter(void *state, enum MHD_ValueKind kind, const char *name,
				      size_t name_size, const char *value, size_t size)
{
	struct request *request = state;
	struct order *order = &request->order;
	unsigned int most = order->form == FORM_RUNS ? RUNS_IDS_MAX : IDS_MAX;
	uint64_t count;

	if (!name_size && !value)
		return MHD_YES;
	if (!value || strlen(value) != size || strlen(name) != name_size)
		value = "";

	if (!strcmp(name, "count") && !order->count) {
		if (snowflake_parse(SNOWFLAKE_DEC, value, &count) || !count || count > most)
			snprintf(request->fault, SENTENCE_SIZE,
				 "count " QUOTED " is not a number from 1 to %u", value, most);
		else
			order->count = count;
	} else if (!strcmp(name, "layout") && !order->layout.tick_ms) {
		snowflake_layout_parse(value, &order->layout, request->fault, SENTENCE_SIZE);
	} else {
		snprintf(request->fault, SENTENCE_SIZE,
			 "the parameter " QUOTED
			 " is unknown or repeated; give count and layout, once each",
			 name);
	}
	return *request->fault ? MHD_NO : MHD_YES;
}

static void set_paused(struct order *order, bool paused)
{
	struct MHD_Connection *connection = ((struct request *)order)->connection;

	if (paused)
		MHD_suspend_connection(connection);
	else
		MHD_resume_connection(connection);
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result order_ids(struct request *request, const char *method, bool runs)
{
	struct MHD_Connection *connection = request->connection;
	struct account *account = tokens_admit(header(connection, "Authorization"));
	struct order *order = &request->order;

	request->account = account ?: metrics_account("");
	if (strcmp(method, "POST") != 0)
		return tell(request, 405, "use POST, which no cache answers");
	if (!account)
		return tell(request, 401, NO_TOKEN);
	if (request->upload_size)
		return tell(request, 400, "send no body; count and layout go in the URL");

	if (runs)
		order->form = FORM_RUNS;
	else if (strcasestr(header(connection, "Accept") ?: "", "application/json"))
		order->form = FORM_JSON;
	MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, read_parameter, request);
	if (*request->fault)
		return tell(request, 400, request->fault);

	connection_was_useful(connection);
	order->count = order->count ?: 1;
	order->pause = set_paused;
	/*
	 * An order that waits is paused only in the next call. Paused in this one, the library would
	 * go on reading afterwards, and drop the answer for a client that has closed its own half.
	 */
	return supply_take(order) ? deliver(request) : MHD_YES;
}

static enum MHD_Result report_health(struct request *request)
{
	int err = supply_health();

	return tell(request, err ? 503 : 200, err ? snowflake_strerror(err) : "ok");
}

static enum MHD_Result report_metrics(struct request *request)
{
	size_t size;
	char *text;

	if (!tokens_admit(header(request->connection, "Authorization")))
		return tell(request, 401, NO_TOKEN);
	text = metrics_text(&size);
	return answer(request, 200, "text/plain; version=0.0.4",
		      MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
}

static enum MHD_Result dispatch(struct request *request, const char *method, const char *path)
{
	/* The absolute form, which a proxy may send. */
	if (!strncasecmp(path, "http://", 7) || !strncasecmp(path, "https://", 8))
		path = strchrnul(strchr(path, '/') + 2, '/');

	if (!strcmp(path, "/v1/ids") || !strcmp(path, "/v1/runs"))
		return order_ids(request, method, !strcmp(path, "/v1/runs"));
	if (strcmp(path, "/healthz") != 0 && strcmp(path, "/metrics") != 0)
		return tell(
			request, 404,
			"there is only POST /v1/ids, POST /v1/runs, GET /healthz and GET /metrics");
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return tell(request, 405, "use GET");
	return !strcmp(path, "/healthz") ? report_health(request) : report_metrics(request);
}

/* Called for the headers, for each piece of a body, at the request's end, and until answered. */
enum MHD_Result route(void *unused, struct MHD_Connection *connection, const char *path,
		      const char *method, const char *version, const char *upload,
		      size_t *upload_size, void **state)
{
	struct request *request = *state;

	if (!request) {
		*state = request = allocated(calloc(1, sizeof(*request)));
		request->connection = connection;
		routes_unfinished++;
		return MHD_YES;
	}
	if (*upload_size) {
		request->upload_size += *upload_size;
		*upload_size = 0;
		return request->upload_size > BODY_MAX ? MHD_NO : MHD_YES;
	}

	if (request->order.pause)
		return supply_await(&request->order) ? deliver(request) : MHD_YES;
	return dispatch(request, method, path);
}

void route_ended(void *unused, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode code)
{
	struct request *request = *state;

	if (!request)
		return;
	connection_set_sending(connection, false);
	supply_drop(&request->order);
	free(request);
	routes_unfinished--;
	if (routes_draining)
		supply_wake();
}
