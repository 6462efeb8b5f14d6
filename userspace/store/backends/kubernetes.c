// SPDX-License-Identifier: MIT
/*
 * Kubernetes as a store. Each key is a ConfigMap: /snowflake/layout is named
 * snowflake.layout, and has its value in data.value. The revision is the object's
 * resourceVersion, which is that of the etcd behind the API server.
 *
 * No read names a resourceVersion, so each is as fresh as a read of that etcd. No
 * object has an owner, so the garbage collector never takes one.
 */

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/message.h"
#include "../../util/text.h"
#include "../backend.h"
#include "http.h"

#define OBJECT_NAME_MAX 253
/* A prefix must leave room for this much more of a key. */
#define KEY_ROOM 29

#define LABEL "app.kubernetes.io/managed-by"
#define LABEL_VALUE "snowflake"
#define LIST_QUERY "?labelSelector=" LABEL "%3D" LABEL_VALUE "&limit=256"

#define ACCOUNT_DIRECTORY "/var/run/secrets/kubernetes.io/serviceaccount"
#define NAMESPACE_MAX 63
#define TOKEN_MAX 16384
#define HEADER_SIZE (sizeof("Bearer ") + TOKEN_MAX)

struct apiserver {
	struct endpoint endpoint;
	struct http *http;
	char token_path[PATH_MAX];
	char ca_path[PATH_MAX];
	char namespace[NAMESPACE_MAX + 1];
};

/* The length of the DNS label that @text begins with, or 0. Names are made of these. */
static size_t label_length(const char *text)
{
	size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");

	return length && text[0] != '-' && text[length - 1] != '-' ? length : 0;
}

/* The kubelet replaces the file before the token expires, so it is read for each call. */
static int read_authorization(const struct apiserver *a, char header[HEADER_SIZE],
			      struct fault *fault)
{
	char text[TOKEN_MAX + 1], *token;
	int err = 0;

	if (text_read(a->token_path, text, sizeof(text), fault))
		return -EIO;
	token = text_tidy(text);
	if (!*token || strpbrk(token, " \t\n"))
		err = fail(fault, EIO, "%s must hold one token", a->token_path);
	snprintf(header, HEADER_SIZE, "Bearer %s", token);
	explicit_bzero(text, sizeof(text));
	return err;
}

static bool field_is(const json_t *object, const char *name, const char *wanted)
{
	return !strcmp(json_string_value(json_object_get(object, name)) ?: "", wanted);
}

/* A 404 from a proxy, or for the namespace, must not pass for a missing record. */
static int judge(const struct apiserver *a, const struct http_reply *reply, struct fault *fault)
{
	const char *why = json_string_value(json_object_get(reply->body, "message"));
	bool ours = field_is(json_object_get(reply->body, "details"), "kind", "configmaps");

	if (reply->status / 100 == 2 && (field_is(reply->body, "kind", "ConfigMap") ||
					 field_is(reply->body, "kind", "ConfigMapList")))
		return 0;
	if (!why || !field_is(reply->body, "kind", "Status"))
		return fail(fault, EIO, "unexpected reply, HTTP %ld: %s", reply->status,
			    reply->excerpt);

	if (reply->status == 401)
		return fail(fault, EIO, "the token in %s is wrong or has expired", a->token_path);
	fault_set(fault, "%.400s", why);
	if (ours && reply->status == 404)
		return -ENOENT;
	return ours && reply->status == 409 ? -EAGAIN : -EIO;
}

/*
 * Sends @body, which may be NULL, to the collection's path followed by @suffix. Returns 0
 * and the caller's *@reply, or else -ENOENT if the ConfigMap is missing, -EAGAIN if a
 * write has lost a race, or -EIO.
 */
static int apiserver_call(struct endpoint *endpoint, const char *method, const char *suffix,
			  const json_t *body, json_t **reply, struct fault *fault)
{
	struct apiserver *a = (struct apiserver *)endpoint;
	struct http_reply answer = { 0 };
	char *path, authorization[HEADER_SIZE];
	int err;

	*reply = NULL;
	if (read_authorization(a, authorization, fault))
		return -EIO;
	if (asprintf(&path, "/api/v1/namespaces/%s/configmaps%s", a->namespace, suffix) < 0)
		return fail(fault, EIO, "out of memory");

	err = http_call(a->http, &(struct http_request){ method, path, authorization, body },
			&answer, fault);
	err = err ?: judge(a, &answer, fault);
	free(path);

	endpoint->clock_ms = answer.clock_ms;
	endpoint->resent = answer.resent;
	if (err)
		json_decref(answer.body);
	else
		*reply = answer.body;
	return err;
}

/* A slash and the object's name, as it ends a URL. */
struct name {
	char text[OBJECT_NAME_MAX + 2];
};

static bool can_be_named(const char *key, size_t limit)
{
	const char *at = key;

	while (*at == '/' && label_length(at + 1))
		at += 1 + label_length(at + 1);
	return !*at && (size_t)(at - key) <= limit + 1;
}

static void replace_all(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text = to;
}

static int name_of(const char *key, struct name *name, struct fault *fault)
{
	if (!can_be_named(key, OBJECT_NAME_MAX))
		return fail(fault, EINVAL,
			    "Kubernetes cannot name %.300s: use up to %d of a-z, 0-9 and inner '-'",
			    key, OBJECT_NAME_MAX);
	memccpy(name->text, key, '\0', sizeof(name->text));
	replace_all(name->text + 1, '/', '.');
	return 0;
}

static const char *metadata(const json_t *object, const char *field)
{
	return json_string_value(json_object_get(json_object_get(object, "metadata"), field)) ?: "";
}

static int decode_revision(const json_t *object, uint64_t *revision, struct fault *fault)
{
	const char *text = metadata(object, "resourceVersion");
	size_t digits = strspn(text, "0123456789");

	*revision = strtoull(text, NULL, 10);
	if (!*revision || text[digits] || digits > 19)
		return fail(fault, EIO, "the resourceVersion '%.40s' is not a revision of etcd",
			    text);
	return 0;
}

/* A NULL @object is a missing one. */
static int decode_entry(const json_t *object, struct store_entry *entry, struct fault *fault)
{
	const json_t *value = json_object_get(json_object_get(object, "data"), "value");

	value_copy(&entry->value, json_string_value(value), json_string_length(value));
	entry->revision = 0;
	return object ? decode_revision(object, &entry->revision, fault) : 0;
}

/* *@object is the caller's to free, and NULL if it is missing. */
static int fetch(struct endpoint *endpoint, const struct name *name, json_t **object,
		 struct store_entry *entry, struct fault *fault)
{
	int err = apiserver_call(endpoint, "GET", name->text, NULL, object, fault);

	return err && err != -ENOENT ? -EIO : decode_entry(*object, entry, fault);
}

static int kubernetes_read(struct endpoint *endpoint, struct store_entry *entry,
			   struct fault *fault)
{
	json_t *object = NULL;
	struct name name;
	int err;

	err = name_of(entry->key, &name, fault) ?: fetch(endpoint, &name, &object, entry, fault);
	json_decref(object);
	return err;
}

/*
 * The API server leaves the resourceVersion as it is after an update that changes
 * nothing, and two rivals could then both win one swap. So each update notes the
 * version that it replaces. What others have added to the object is kept.
 */
static int put_value(json_t *object, const struct value *value)
{
	json_t *changes = json_pack("{s{s{ss} s{ss}} s{ss%}}", "metadata", "labels", LABEL,
				    LABEL_VALUE, "annotations", "snowflake.local/replaces",
				    metadata(object, "resourceVersion"), "data", "value",
				    value->text, value->size);
	int err = json_object_update_recursive(object, changes);

	json_decref(changes);
	return err;
}

/* The server compares only the version, so the value is compared by a read. */
static int fetch_unchanged(struct endpoint *endpoint, const struct name *name,
			   const struct store_entry *entry, json_t **object, struct fault *fault)
{
	struct store_entry now;
	int err = fetch(endpoint, name, object, &now, fault);

	if (!err && (now.revision != entry->revision || !value_equal(&now.value, &entry->value)))
		return -EAGAIN;
	return err;
}

static int kubernetes_swap(struct endpoint *endpoint, struct store_entry *entry,
			   const struct value *value, struct fault *fault)
{
	json_t *object = NULL, *written = NULL;
	uint64_t revision;
	struct name name;
	int err;

	err = name_of(entry->key, &name, fault);
	if (err)
		return err;

	if (entry->revision)
		err = fetch_unchanged(endpoint, &name, entry, &object, fault);
	else
		object = json_pack("{ss ss s{ss}}", "apiVersion", "v1", "kind", "ConfigMap",
				   "metadata", "name", name.text + 1);
	if (!err && put_value(object, value))
		err = fail(fault, EIO, "cannot put the value of %s into JSON", entry->key);
	if (!err)
		err = apiserver_call(endpoint, entry->revision ? "PUT" : "POST",
				     entry->revision ? name.text : "", object, &written, fault);
	if (!err)
		err = decode_revision(written, &revision, fault);
	json_decref(object);
	json_decref(written);

	if (err == -EAGAIN || err == -ENOENT)
		return fail(fault, EAGAIN, "something else has changed %s", entry->key);
	if (!err)
		entry->revision = revision;
	return err;
}

/*
 * The API server has no ranges, so a listing goes through all our objects. @after is the last
 * name seen. Pages come in the order of names, which within one directory is that of keys.
 */
struct listing {
	const char *first;
	const char *last;
	store_visit_fn *visit;
	void *context;
	char after[OBJECT_NAME_MAX + 1];
};

static int visit_object(struct listing *l, const json_t *object, struct fault *fault)
{
	const char *name = metadata(object, "name");
	size_t directory = strrchr(l->first, '/') - l->first + 1;
	struct store_entry entry;

	if (strcmp(name, l->after) <= 0 || strlen(name) > OBJECT_NAME_MAX)
		return fail(fault, EIO, "it gave a malformed name after '%s'", l->after);
	memccpy(l->after, name, '\0', sizeof(l->after));

	snprintf(entry.key, sizeof(entry.key), "/%s", name);
	replace_all(entry.key, '.', '/');
	if (strcmp(entry.key, l->first) < 0 || strcmp(entry.key, l->last) > 0 ||
	    strchr(entry.key + directory, '/'))
		return 0;
	return decode_entry(object, &entry, fault) ?: l->visit(&entry, l->context);
}

/* Replaces *@page, which is NULL at the start, with the next one. */
static int turn_page(struct endpoint *endpoint, json_t **page, struct fault *fault)
{
	char *token = allocated(curl_easy_escape(NULL, metadata(*page, "continue"), 0)), *query;
	int err;

	json_decref(*page);
	query = allocated(asprintf(&query, "%s&continue=%s", LIST_QUERY, token) < 0 ? NULL : query);
	err = apiserver_call(endpoint, "GET", query, NULL, page, fault);
	free(query);
	curl_free(token);
	return err ? -EIO : 0;
}

static int kubernetes_list(struct endpoint *endpoint, const char *first, const char *last,
			   store_visit_fn *visit, void *context, struct fault *fault)
{
	struct listing listing = { first, last, visit, context, "" };
	json_t *page = NULL;
	int err;

	do {
		const json_t *items;

		err = turn_page(endpoint, &page, fault);
		items = json_object_get(page, "items");
		for (size_t i = 0; !err && i < json_array_size(items); i++)
			err = visit_object(&listing, json_array_get(items, i), fault);
	} while (!err && *metadata(page, "continue"));
	json_decref(page);
	return err;
}

static int read_account(struct apiserver *a, const char *directory, struct fault *fault)
{
	char path[PATH_MAX], text[256], *name, authorization[HEADER_SIZE];

	if (snprintf(path, sizeof(path), "%s/namespace", directory) >= (int)sizeof(path))
		return fail(fault, EINVAL, "kubernetes-account is too long");
	snprintf(a->token_path, sizeof(a->token_path), "%s/token", directory);
	snprintf(a->ca_path, sizeof(a->ca_path), "%s/ca.crt", directory);

	if (text_read(path, text, sizeof(text), fault))
		return fail(
			fault, EINVAL,
			"%s; kubernetes needs a pod with a service account, or kubernetes-account",
			fault->text);
	name = text_tidy(text);
	if (!*name || name[label_length(name)] || strlen(name) > NAMESPACE_MAX)
		return fail(fault, EINVAL, "%s does not hold the name of a namespace", path);
	memccpy(a->namespace, name, '\0', sizeof(a->namespace));
	return read_authorization(a, authorization, fault);
}

static int find_server(const char *address, char *url, size_t room, struct fault *fault)
{
	const char *host = getenv("KUBERNETES_SERVICE_HOST");
	const char *port = getenv("KUBERNETES_SERVICE_PORT");
	int size;

	if (strcmp(address, "yes") != 0) {
		if (strncasecmp(address, "https://", 8) != 0)
			return fail(fault, EINVAL,
				    "kubernetes must be 'yes', or a URL such as https://HOST:6443");
		size = snprintf(url, room, "%s", address);
	} else if (!host || !*host || !port || !*port) {
		return fail(
			fault, EINVAL,
			"KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set; outside a pod, use --kubernetes=URL");
	} else if (strchr(host, ':')) {
		size = snprintf(url, room, "https://[%s]:%s", host, port);
	} else {
		size = snprintf(url, room, "https://%s:%s", host, port);
	}
	return (size_t)size < room ? 0 : fail(fault, EINVAL, "the API server's URL is too long");
}

static struct endpoint *kubernetes_open(const char *address, const char *prefix,
					const struct config *config, struct fault *fault)
{
	const char *directory = config->values[SET_KUBERNETES_ACCOUNT] ?: ACCOUNT_DIRECTORY;
	struct apiserver *a;
	char url[1024];

	if (!can_be_named(prefix, OBJECT_NAME_MAX - KEY_ROOM)) {
		fault_set(
			fault,
			"with Kubernetes, a prefix is like /one/two-3: a-z, 0-9 and inner '-', up to %d bytes",
			OBJECT_NAME_MAX - KEY_ROOM + 1);
		return NULL;
	}

	a = allocated(calloc(1, sizeof(*a)));
	if (!find_server(address, url, sizeof(url), fault) && !read_account(a, directory, fault))
		a->http = http_open(url, &(struct http_tls){ .cacert = a->ca_path }, fault);
	if (a->http)
		return &a->endpoint;
	free(a);
	return NULL;
}

static void kubernetes_close(struct endpoint *endpoint)
{
	http_close(((struct apiserver *)endpoint)->http);
	free(endpoint);
}

const struct store_backend kubernetes_backend = {
	.open = kubernetes_open,
	.read = kubernetes_read,
	.swap = kubernetes_swap,
	.list = kubernetes_list,
	.close = kubernetes_close,
};
