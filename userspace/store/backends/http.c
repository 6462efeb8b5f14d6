// SPDX-License-Identifier: MIT

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../util/message.h"
#include "../../util/text.h"
#include "http.h"
#include "../backend.h"

#define REPLY_MAX (4 << 20)

struct http {
	CURL *curl;
	char *url;
	char error[CURL_ERROR_SIZE];
	uint64_t clock_ms;
};

static size_t collect(char *data, size_t one, size_t size, void *file)
{
	return ftell(file) + size > REPLY_MAX ? 0 : fwrite(data, one, size, file);
}

static size_t note_date(char *line, size_t one, size_t size, void *context)
{
	struct http *h = context;
	char date[64];
	time_t seconds;

	(void)one;
	if (size < 5 || strncasecmp(line, "Date:", 5) != 0)
		return size;

	snprintf(date, sizeof(date), "%.*s", (int)size - 5, line + 5);
	seconds = curl_getdate(date, NULL);
	if (seconds > 0)
		h->clock_ms = seconds * 1000ULL;
	return size;
}

static char *join(const char *head, const char *tail)
{
	char *text;

	return allocated(asprintf(&text, "%s%s", head, tail) < 0 ? NULL : text);
}

static CURLcode perform(struct http *h, const struct http_request *r, FILE *reply)
{
	struct curl_slist type = { .data = "Content-Type: application/json" };
	struct curl_slist token = { join("Authorization: ", r->authorization ?: ""), &type };
	char *body = r->body ? allocated(json_dumps(r->body, JSON_COMPACT)) : NULL;
	char *url = join(h->url, r->path);
	CURLcode code;

	curl_easy_setopt(h->curl, CURLOPT_URL, url);
	if (body)
		curl_easy_setopt(h->curl, CURLOPT_POSTFIELDS, body);
	else
		curl_easy_setopt(h->curl, CURLOPT_HTTPGET, 1L);
	curl_easy_setopt(h->curl, CURLOPT_CUSTOMREQUEST, r->method);
	curl_easy_setopt(h->curl, CURLOPT_HTTPHEADER, r->authorization ? &token : &type);
	curl_easy_setopt(h->curl, CURLOPT_WRITEDATA, reply);
	code = curl_easy_perform(h->curl);
	curl_easy_setopt(h->curl, CURLOPT_HTTPHEADER, NULL);
	free(token.data);
	free(body);
	free(url);
	return code;
}

int http_call(struct http *h, const struct http_request *request, struct http_reply *reply,
	      struct fault *fault)
{
	long connections = 0;
	CURLcode code;
	size_t size;
	char *text;
	FILE *file;

	*reply = (struct http_reply){ 0 };
	if (request->authorization && strpbrk(request->authorization, "\r\n"))
		return fail(fault, EIO, "the token has a line break in it");

	h->error[0] = '\0';
	h->clock_ms = 0;
	file = allocated(open_memstream(&text, &size));
	code = perform(h, request, file);
	fclose(file);
	allocated(text);
	if (!code) {
		curl_easy_getinfo(h->curl, CURLINFO_RESPONSE_CODE, &reply->status);
		reply->clock_ms = h->clock_ms;
		/* If a kept connection dies before any answer, libcurl silently tries a new one. */
		curl_easy_getinfo(h->curl, CURLINFO_NUM_CONNECTS, &connections);
		reply->resent = connections;
		reply->body = json_loadb(text, size, 0, NULL);
		snprintf(reply->excerpt, sizeof(reply->excerpt), "%s", text_trim(text));
	}
	free(text);
	return code ? fail(fault, EIO, "%s", h->error[0] ? h->error : curl_easy_strerror(code)) : 0;
}

static int check_settings(const char *url, const struct http_tls *tls, struct fault *fault)
{
	const char *files[] = { tls->cacert, tls->cert, tls->key };
	const char *nouns[] = { "the authority's certificate", "the certificate", "the key" };
	bool secure = !strncasecmp(url, "https://", 8);
	CURLU *parsed = curl_url();
	bool valid = parsed && !curl_url_set(parsed, CURLUPART_URL, url, 0) && !strpbrk(url, "?#@");

	curl_url_cleanup(parsed);
	if (!valid || (!secure && strncasecmp(url, "http://", 7) != 0))
		return fail(fault, EINVAL, "an endpoint is not a URL such as https://HOST:PORT");
	if (!secure && (tls->cacert || tls->cert))
		return fail(fault, EINVAL, "certificates are set, but an endpoint is not https");

	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++) {
		if (files[i] && access(files[i], R_OK))
			return fail(fault, EINVAL, "cannot read %s: %m", nouns[i]);
	}
	return 0;
}

static int set_up_curl(struct http *h, const struct http_tls *tls, struct fault *fault)
{
	CURL *curl = h->curl;

	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, h->error);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_date);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, h);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)ENDPOINT_TIMEOUT_MS);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "snowflake/" SNOWFLAKE_VERSION);
	/* Under HTTP/2, a dead connection would outlive the request that timed out. */
	curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	/* A shell's http_proxy must not send --release elsewhere than the service. */
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* An authority can be rotated. Earlier versions have no such cache. */
	curl_easy_setopt(curl, CURLOPT_CA_CACHE_TIMEOUT, 0L);
	/* Leave a hung resolver's thread behind, rather than wait for it past the timeout. */
	curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif

	if ((tls->cacert && curl_easy_setopt(curl, CURLOPT_CAINFO, tls->cacert)) ||
	    (tls->cert && curl_easy_setopt(curl, CURLOPT_SSLCERT, tls->cert)) ||
	    (tls->key && curl_easy_setopt(curl, CURLOPT_SSLKEY, tls->key)))
		return fail(fault, EINVAL, "this libcurl cannot use certificates");
	/* Trust the given authority alone. */
	if (tls->cacert)
		curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	return 0;
}

struct http *http_open(const char *url, const struct http_tls *tls, struct fault *fault)
{
	size_t size = strlen(url);
	struct http *h;

	if (check_settings(url, tls, fault))
		return NULL;
	while (url[size - 1] == '/')
		size--;

	h = allocated(calloc(1, sizeof(*h)));
	h->url = allocated(strndup(url, size));
	h->curl = allocated(curl_easy_init());
	if (set_up_curl(h, tls, fault)) {
		http_close(h);
		return NULL;
	}
	return h;
}

void http_close(struct http *h)
{
	curl_easy_cleanup(h->curl);
	free(h->url);
	free(h);
}
