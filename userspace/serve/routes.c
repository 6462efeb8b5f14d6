// SPDX-License-Identifier: MIT

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../util/message.h"
#include "connections.h"
#include "routes.h"
#include "supply.h"
#include "tokens.h"

#define IDS_MAX 10000
#define RUNS_IDS_MAX 65536
/* A body is refused. One of over this size is not even read to its end. */
#define BODY_MAX 8192
#define SENTENCE_SIZE 640

struct request {
	/* First, so that its address is the request's. */
	struct order order;
	struct MHD_Connection *connection;
	size_t body_size;
	char fault[SENTENCE_SIZE];
};

/* Takes over @text. No cache may keep an answer, and no browser may guess its type. */
static enum MHD_Result answer(struct MHD_Connection *connection, unsigned int status,
			      const char *type, char *text, size_t size, const char *allow)
{
	struct MHD_Response *response =
		allocated(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
	enum MHD_Result result;

	MHD_add_response_header(response, "Cache-Control", "no-store");
	MHD_add_response_header(response, "Content-Type", type);
	if (status != 200)
		MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (status == 401)
		MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
	if (status == 405)
		MHD_add_response_header(response, "Allow", allow);
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

/* @sentence may repeat a client's text, so it is escaped. */
static enum MHD_Result tell(struct MHD_Connection *connection, unsigned int status,
			    const char *sentence, const char *allow)
{
	char *line = allocated(calloc(1, SENTENCE_SIZE + 1));

	escape(line, SENTENCE_SIZE, sentence);
	line[strlen(line)] = '\n';
	return answer(connection, status, "text/plain", line, strlen(line), allow);
}

static enum MHD_Result deliver(struct request *request)
{
	struct order *order = &request->order;
	char *text = order->text;
	int error = order->error;

	if (error == -ETIMEDOUT)
		return tell(request->connection, 503,
			    "this host could not issue so many ids in 5 s; ask for fewer", NULL);
	if (error)
		return tell(request->connection, error == -EPROTO || error == -EDOM ? 409 : 503,
			    snowflake_device_explain(&order->view, error), NULL);

	order->text = NULL;
	return answer(request->connection, 200,
		      order->form == FORM_JSON ? "application/json" : "text/plain", text,
		      order->size, NULL);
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

static void resume(struct order *order)
{
	MHD_resume_connection(((struct request *)order)->connection);
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result order_ids(struct request *request, const char *method, bool runs)
{
	struct MHD_Connection *connection = request->connection;
	struct order *order = &request->order;

	if (strcmp(method, "POST") != 0)
		return tell(connection, 405, "use POST, which no cache answers", "POST");
	if (!tokens_admit(header(connection, "Authorization")))
		return tell(connection, 401,
			    "send one of the server's tokens, as 'Authorization: Bearer TOKEN'",
			    NULL);
	if (request->body_size)
		return tell(connection, 400, "send no body; count and layout go in the URL", NULL);

	if (runs)
		order->form = FORM_RUNS;
	else if (strcasestr(header(connection, "Accept") ?: "", "application/json"))
		order->form = FORM_JSON;
	MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, read_parameter, request);
	if (*request->fault)
		return tell(connection, 400, request->fault, NULL);

	connection_was_useful(connection);
	order->count = order->count ?: 1;
	order->ended = resume;
	if (supply_take(order))
		return deliver(request);
	MHD_suspend_connection(connection);
	return MHD_YES;
}

static enum MHD_Result report_health(struct MHD_Connection *connection, const char *method)
{
	int err;

	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return tell(connection, 405, "use GET", "GET, HEAD");
	err = supply_health();
	return tell(connection, err ? 503 : 200, err ? snowflake_strerror(err) : "ok", NULL);
}

/* Called for the headers, for each piece of a body, at the request's end, and after a wait. */
enum MHD_Result route(void *unused, struct MHD_Connection *connection, const char *path,
		      const char *method, const char *version, const char *upload,
		      size_t *upload_size, void **state)
{
	struct request *request = *state;

	if (!request) {
		*state = request = allocated(calloc(1, sizeof(*request)));
		request->connection = connection;
		return MHD_YES;
	}
	if (*upload_size) {
		request->body_size += *upload_size;
		*upload_size = 0;
		return request->body_size > BODY_MAX ? MHD_NO : MHD_YES;
	}

	if (request->order.ended)
		return deliver(request);
	if (!strcmp(path, "/v1/ids") || !strcmp(path, "/v1/runs"))
		return order_ids(request, method, !strcmp(path, "/v1/runs"));
	if (!strcmp(path, "/healthz"))
		return report_health(connection, method);
	return tell(connection, 404, "there is only POST /v1/ids, POST /v1/runs and GET /healthz",
		    NULL);
}

/* The library never ends a request that is suspended, so no order that waits is freed here. */
void route_ended(void *unused, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode code)
{
	struct request *request = *state;

	if (request)
		free(request->order.text);
	free(request);
}
