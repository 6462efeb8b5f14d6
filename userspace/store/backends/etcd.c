// SPDX-License-Identifier: MIT
/*
 * etcd as a store. Its gateway speaks the JSON form of protocol buffers: bytes are
 * base64, 64-bit numbers are strings, and a field that is false, zero or empty is
 * left out. Every read is linearizable.
 */

#include <errno.h>
#include <inttypes.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/clock.h"
#include "../../util/message.h"
#include "../backend.h"
#include "credentials.h"
#include "http.h"

#define PAGE_KEYS 256
#define LOGIN_PAUSE_MAX_S 60

/**
 * struct gateway
 * @endpoint: what every backend has
 * @http: the connection
 * @credentials: the file, or NULL
 * @logged_in: the last login holds, as far as is known
 * @token: what it gave; NULL where etcd asks for none
 * @tried: a checksum of the credentials of the last login
 * @login_at_s: when those may be tried again
 * @pause_s: the length of that pause; 0 once a call has succeeded
 * @refusal: the error to give for calls before @login_at_s
 */
struct gateway {
	struct endpoint endpoint;
	struct http *http;
	const char *credentials;
	bool logged_in;
	char *token;
	uint32_t tried;
	time_t login_at_s;
	time_t pause_s;
	struct fault refusal;
};

/* etcd's own words for these say little of the cause. */
static const struct hint {
	const char *symptom, *cause;
} hints[] = {
	{ "database space exceeded",
	  "etcd's quota is full: compact it, and set --auto-compaction-retention" },
	{ "HTTP 404",
	  "is etcd's gateway off? 3.4 with --config-file needs enable-grpc-gateway: true" },
	{ "HTTP 503: connection",
	  "etcd's gateway cannot reach etcd: with TLS, its server certificate needs the usage clientAuth too" },
	{ "HTTP 503: all SubConns",
	  "etcd's gateway cannot reach etcd: with TLS, its server certificate needs the usage clientAuth too" },
};

/* A token expires, and goes stale when a user or a role changes. The words vary by release. */
static bool is_about_the_token(const struct fault *fault)
{
	return strstr(fault->text, "invalid auth token") ||
	       strstr(fault->text, "user name is empty") ||
	       (strstr(fault->text, "revision") && strstr(fault->text, "is old"));
}

static void explain(const struct http_reply *reply, struct fault *fault)
{
	const char *why = json_string_value(json_object_get(reply->body, "message"));

	if (why)
		fault_set(fault, "HTTP %ld: %.200s", reply->status, why);
	else
		fault_set(fault, "unexpected reply, HTTP %ld: %s", reply->status, reply->excerpt);

	for (size_t i = 0; i < sizeof(hints) / sizeof(*hints); i++) {
		if (strstr(fault->text, hints[i].symptom))
			fault_set(fault, "%s (%s)", fault->text, hints[i].cause);
	}
}

/* One exchange. Returns 0 with a reply, -EIO without an answer, or -EPERM for a refusal. */
static int post(struct gateway *g, const char *path, const json_t *body, json_t **result,
		struct fault *fault)
{
	struct http_request request = { "POST", path, g->token, body };
	struct http_reply reply;

	*result = NULL;
	if (!body)
		return fail(fault, EIO, "out of memory");
	if (http_call(g->http, &request, &reply, fault))
		return -EIO;

	/* Every good reply names its cluster, which tells etcd from some other server. */
	if (reply.status != 200 ||
	    !json_object_get(json_object_get(reply.body, "header"), "cluster_id")) {
		explain(&reply, fault);
		json_decref(reply.body);
		return -EPERM;
	}
	g->endpoint.clock_ms = reply.clock_ms;
	g->endpoint.resent = reply.resent;
	*result = reply.body;
	return 0;
}

static void log_out(struct gateway *g, const struct fault *why)
{
	free(g->token);
	g->token = NULL;
	g->logged_in = false;
	g->refusal = *why;
}

/* The file is read each time, so a new password needs no restart. */
static json_t *read_login(const char *path, uint32_t *checksum, struct fault *fault)
{
	struct credentials c = { 0 };
	json_t *login = NULL;

	if (!credentials_read(path, &c, fault)) {
		*checksum = value_crc(0, c.text, sizeof(c.text));
		login = json_pack("{ssss}", "name", c.user, "password", c.password);
		if (!login)
			fault_set(fault, "%s must hold one line of UTF-8, USER:PASSWORD", path);
	}
	explicit_bzero(&c, sizeof(c));
	return login;
}

static int authenticate(struct gateway *g, const json_t *login, struct fault *fault)
{
	const char *token;
	json_t *reply;
	int err;

	err = post(g, "/v3/auth/authenticate", login, &reply, fault);
	/* Hosts can be given their passwords before etcd begins to ask for them. */
	if (err)
		return strstr(fault->text, "authentication is not enabled") ? 0 : err;

	token = json_string_value(json_object_get(reply, "token"));
	g->token = token ? strdup(token) : NULL;
	json_decref(reply);
	return g->token ? 0 : fail(fault, EPERM, "the login gave no token");
}

/*
 * A login costs etcd a bcrypt, about 90 ms of CPU, and a fleet fails all at once.
 * So a token is kept until etcd refuses the token itself, and the pause between
 * logins doubles until a call succeeds. New credentials are tried at once.
 */
static int log_in(struct gateway *g, struct fault *fault)
{
	uint32_t checksum = 0;
	json_t *login = read_login(g->credentials, &checksum, fault);
	time_t now_s = clock_now_ms(CLOCK_MONOTONIC) / 1000;
	int err = -EPERM;

	if (!login)
		return -EINVAL;
	if (checksum != g->tried)
		g->pause_s = 0;

	if (g->pause_s && now_s < g->login_at_s) {
		*fault = g->refusal;
	} else {
		err = authenticate(g, login, fault);
		g->logged_in = !err;
		if (err)
			g->refusal = *fault;
		/* An endpoint that did not answer ran no bcrypt, so the next login need not wait. */
		if (err != -EIO) {
			g->tried = checksum;
			g->pause_s = MIN(2 * g->pause_s ?: 2, LOGIN_PAUSE_MAX_S);
			g->login_at_s = now_s + g->pause_s;
		}
	}
	json_decref(login);
	return err;
}

/* Does the file name another user or password than the token is for? */
static bool has_new_credentials(const struct gateway *g)
{
	uint32_t checksum = g->tried;
	struct fault ignored;

	json_decref(read_login(g->credentials, &checksum, &ignored));
	return checksum != g->tried;
}

/* Posts @request, and frees it. Returns the reply, or NULL; it may take effect even then. */
static json_t *gateway_call(struct endpoint *endpoint, const char *path, json_t *request,
			    struct fault *fault)
{
	struct gateway *g = (struct gateway *)endpoint;
	json_t *reply = NULL;

	/* A request that was refused for its token has had no effect, and is made again. */
	for (int tries = 0; tries < 2; tries++) {
		int err;

		if (g->credentials && !g->logged_in && log_in(g, fault))
			break;
		err = post(g, path, request, &reply, fault);
		if (!err)
			g->pause_s = 0;
		if (err != -EPERM || !g->credentials)
			break;
		if (!is_about_the_token(fault) &&
		    !(strstr(fault->text, "permission denied") && has_new_credentials(g)))
			break;
		log_out(g, fault);
	}
	json_decref(request);
	return reply;
}

/* Takes up to VALUE_MAX bytes. */
static json_t *encode(const char *bytes, size_t size)
{
	char text[2 * VALUE_MAX];

	if (b64_ntop((const unsigned char *)bytes, size, text, sizeof(text)) < 0)
		return NULL;
	return json_string(text);
}

/* A missing @field is empty. One that is malformed counts as too large. */
static void decode(const json_t *field, struct value *out)
{
	const char *text = field ? json_string_value(field) : "";
	char bytes[VALUE_MAX + 1];
	int size = text ? b64_pton(text, (unsigned char *)bytes, sizeof(bytes)) : -1;

	value_copy(out, bytes, size < 0 ? sizeof(bytes) : (size_t)size);
}

static json_t *encode_key(const char *key)
{
	return encode(key, strlen(key));
}

/* The least key above @key is @key and a NUL. */
static json_t *encode_successor(const char *key)
{
	return encode(key, strlen(key) + 1);
}

/* Returns 0, which is the revision of no write, if the field is missing. */
static uint64_t decode_revision(const json_t *object, const char *name)
{
	const char *text = json_string_value(json_object_get(object, name));

	return text ? strtoull(text, NULL, 10) : 0;
}

static bool decode_entry(const json_t *pair, struct store_entry *entry)
{
	struct value key;

	decode(json_object_get(pair, "key"), &key);
	decode(json_object_get(pair, "value"), &entry->value);
	memcpy(entry->key, key.text, key.size + 1);
	entry->revision = decode_revision(pair, "mod_revision");
	return entry->revision && key.size && key.size < VALUE_MAX && key.size == strlen(key.text);
}

/* Visits one page, whose keys must rise from @after, and leaves the last one there. */
static int visit_page(const json_t *page, char after[VALUE_MAX], store_visit_fn *visit,
		      void *context, struct fault *fault)
{
	const json_t *pairs = json_object_get(page, "kvs");

	for (size_t i = 0; i < json_array_size(pairs); i++) {
		struct store_entry entry;
		int err;

		if (!decode_entry(json_array_get(pairs, i), &entry) ||
		    strcmp(entry.key, after) <= 0)
			return fail(fault, EIO, "it gave a malformed key after '%s'", after);
		memccpy(after, entry.key, '\0', VALUE_MAX);

		err = visit(&entry, context);
		if (err)
			return err;
	}
	return 0;
}

static int etcd_list(struct endpoint *endpoint, const char *first, const char *last,
		     store_visit_fn *visit, void *context, struct fault *fault)
{
	char after[VALUE_MAX] = "";
	bool more;
	int err;

	do {
		json_t *from = *after ? encode_successor(after) : encode_key(first);
		json_t *page = gateway_call(endpoint, "/v3/kv/range",
					    json_pack("{sososi}", "key", from, "range_end",
						      encode_successor(last), "limit", PAGE_KEYS),
					    fault);

		if (!page)
			return -EIO;
		more = json_is_true(json_object_get(page, "more"));
		if (more && !json_array_size(json_object_get(page, "kvs")))
			err = fail(fault, EIO, "it gave an empty page");
		else
			err = visit_page(page, after, visit, context, fault);
		json_decref(page);
	} while (more && !err);
	return err;
}

static json_t *compare(const char *key, const char *target, const char *field, json_t *wanted)
{
	return json_pack("{soss ss so}", "key", encode_key(key), "target", target, "result",
			 "EQUAL", field, wanted);
}

static json_t *transaction(const struct store_entry *entry, const struct value *value)
{
	const struct value *old = &entry->value;
	json_t *tests, *put;

	tests = json_pack("[o]", compare(entry->key, "MOD", "mod_revision",
					 json_sprintf("%" PRIu64, entry->revision)));
	if (entry->revision &&
	    json_array_append_new(
		    tests, compare(entry->key, "VALUE", "value", encode(old->text, old->size)))) {
		json_decref(tests);
		return NULL;
	}
	put = json_pack("{s{soso}}", "request_put", "key", encode_key(entry->key), "value",
			encode(value->text, value->size));
	return json_pack("{sos[o]}", "compare", tests, "success", put);
}

static int etcd_swap(struct endpoint *endpoint, struct store_entry *entry,
		     const struct value *value, struct fault *fault)
{
	json_t *reply = gateway_call(endpoint, "/v3/kv/txn", transaction(entry, value), fault);
	uint64_t written;
	bool succeeded;

	if (!reply)
		return -EIO;
	succeeded = json_is_true(json_object_get(reply, "succeeded"));
	written = decode_revision(json_object_get(reply, "header"), "revision");
	json_decref(reply);

	if (!succeeded)
		return fail(fault, EAGAIN, "something else has changed %s", entry->key);
	if (!written)
		return fail(fault, EIO, "it gave no revision for %s", entry->key);
	entry->revision = written;
	return 0;
}

static struct endpoint *etcd_open(const char *url, const char *prefix, const struct config *config,
				  struct fault *fault)
{
	const char *const *values = config->values;
	struct http_tls tls = { values[SET_ETCD_CACERT], values[SET_ETCD_CERT],
				values[SET_ETCD_KEY] };
	const char *credentials = values[SET_ETCD_CREDENTIALS];
	struct gateway *g;
	struct http *http;

	(void)prefix;
	if (tls.key && !tls.cert) {
		fault_set(fault, "etcd-key needs etcd-cert");
		return NULL;
	}
	if (credentials && credentials_check("etcd-credentials", credentials, fault))
		return NULL;

	http = http_open(url, &tls, fault);
	if (!http)
		return NULL;
	g = allocated(malloc(sizeof(*g)));
	*g = (struct gateway){ .http = http, .credentials = credentials };
	return &g->endpoint;
}

static void etcd_close(struct endpoint *endpoint)
{
	struct gateway *g = (struct gateway *)endpoint;

	http_close(g->http);
	free(g->token);
	free(g);
}

const struct store_backend etcd_backend = {
	.open = etcd_open,
	.swap = etcd_swap,
	.list = etcd_list,
	.close = etcd_close,
};
