// SPDX-License-Identifier: MIT
/*
 * ZooKeeper as a store. A key is a persistent znode under the chroot, and its
 * revision is the zxid of its last write. Two things need care:
 *
 * A server answers a read from its own copy, which may be behind. sync() does not
 * cure that, since a leader that has been deposed answers it too. So each read follows
 * a write to PREFIX/clock, which needs a quorum even if it is refused, and whose
 * stamp is the leader's time.
 *
 * A conditional write compares only a znode's version, which starts again when the
 * znode is made again. So a swap compares the zxid and the value first.
 */

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <snowflake.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zookeeper/zookeeper.h>

#include "../../util/clock.h"
#include "../../util/message.h"
#include "../backend.h"
#include "credentials.h"

#define DEFAULT_PORT "2181"
/* Asked of the server, so that one session lasts from a renewal to the next. */
#define SESSION_TIMEOUT_MS 40000

#define CHROOT_MAX 256
/* How many reads of a listing are under way at once. */
#define PAGE_KEYS 64

/*
 * Requests to one server, through Apache's single-threaded C client. A session owns
 * nothing, so it is made when needed and dropped after any error.
 */
struct session {
	char host[NI_MAXHOST];
	char port[sizeof("65535")];
	const char *credentials;

	/* A lookup that has timed out goes on in libc, and the next attempt waits for it. */
	struct gaicb lookup;
	bool looking_up;

	/* NULL without a session. */
	zhandle_t *handle;
	int fd;
	uint64_t began_ms;
	/* Requests without a reply. */
	unsigned int pending;
};

struct reply {
	/* ZOK, or a refusal such as ZNONODE. */
	int code;
	struct Stat stat;
	/* From znode_get(). */
	struct value value;
	/* From znode_list(). The caller frees it with deallocate_String_vector(). */
	struct String_vector children;

	struct session *session;
};

static int ms_left(const struct session *s)
{
	return ENDPOINT_TIMEOUT_MS -
	       MIN(clock_now_ms(CLOCK_BOOTTIME) - s->began_ms, ENDPOINT_TIMEOUT_MS);
}

/* Fails the pending requests, and closes the session without waiting for the server's reply. */
static void drop(struct session *s)
{
	if (!s->handle)
		return;
	if (s->fd >= 0)
		shutdown(s->fd, SHUT_RD);
	zookeeper_close(s->handle);
	s->handle = NULL;
	s->pending = 0;
}

/* The client would look the name up itself, with no time limit. */
static int look_up(struct session *s, struct fault *fault)
{
	static const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct gaicb *lookup = &s->lookup;
	int code = 0;

	if (!s->looking_up) {
		*lookup = (struct gaicb){ .ar_name = s->host, .ar_request = &hints };
		code = getaddrinfo_a(GAI_NOWAIT, &lookup, 1, NULL);
	}
	while (!code && gai_error(lookup) == EAI_INPROGRESS && ms_left(s)) {
		int ms = ms_left(s);

		gai_suspend((const struct gaicb *[]){ lookup }, 1,
			    &(struct timespec){ ms / 1000, ms % 1000 * 1000000L });
	}

	code = code ?: gai_error(lookup);
	s->looking_up = code == EAI_INPROGRESS;
	if (code)
		return fail(fault, EIO, "cannot resolve %s: %s", s->host,
			    s->looking_up ? "the resolver does not answer" : gai_strerror(code));
	return 0;
}

/* One round of the client's event loop. */
static int turn(struct session *s, struct fault *fault)
{
	struct pollfd ready = { 0 };
	struct timeval unused;
	int code, wants;

	if (!ms_left(s))
		return fail(fault, EIO, "no answer within %d ms", ENDPOINT_TIMEOUT_MS);

	errno = 0;
	code = zookeeper_interest(s->handle, &s->fd, &wants, &unused);
	if (!code) {
		ready.fd = s->fd;
		ready.events = POLLIN | (wants & ZOOKEEPER_WRITE ? POLLOUT : 0);
		if (poll(&ready, 1, ms_left(s)) <= 0)
			return 0;
		code = zookeeper_process(s->handle,
					 (ready.revents & ~POLLOUT ? ZOOKEEPER_READ : 0) |
						 (ready.revents & POLLOUT ? ZOOKEEPER_WRITE : 0));
	}
	if (code == ZOK || code == ZNOTHING)
		return 0;

	/* The client has closed it. */
	s->fd = -1;
	if (code != ZCONNECTIONLOSS || !errno)
		return fail(fault, EIO, "%s", zerror(code));
	/* EHOSTDOWN is the client's word for the end of the stream. */
	if (errno == EHOSTDOWN || errno == ECONNRESET)
		return fail(
			fault, EIO,
			"it closed the connection, as it does without a quorum or past maxClientCnxns");
	return fail(fault, EIO, "%m");
}

static void discard_log(const char *message)
{
	(void)message;
}

static int connect_to(struct session *s, const struct addrinfo *address, struct fault *fault)
{
	char number[NI_MAXHOST] = "", server[sizeof(number) + sizeof(s->port)];
	int err = 0;

	getnameinfo(address->ai_addr, address->ai_addrlen, number, sizeof(number), NULL, 0,
		    NI_NUMERICHOST);
	snprintf(server, sizeof(server), "%s:%s", number, s->port);

	s->fd = -1;
	s->handle = zookeeper_init2(server, NULL, SESSION_TIMEOUT_MS, NULL, NULL, 0, discard_log);
	if (!s->handle)
		return fail(fault, EIO, "cannot connect to %s: %m", server);

	while (!err && zoo_state(s->handle) != ZOO_CONNECTED_STATE)
		err = turn(s, fault);
	if (err)
		drop(s);
	return err;
}

/* The server takes any password. A wrong one shows when a znode is refused. */
static int log_in(struct session *s, struct fault *fault)
{
	struct credentials login;
	char *secret;
	int size, code;

	if (credentials_read(s->credentials, &login, fault))
		return -EIO;
	size = asprintf(&secret, "%s:%s", login.user, login.password);
	explicit_bzero(&login, sizeof(login));
	if (size < 0)
		return fail(fault, EIO, "out of memory");

	code = zoo_add_auth(s->handle, "digest", secret, size, NULL, NULL);
	explicit_bzero(secret, size);
	free(secret);
	return code ? fail(fault, EIO, "cannot log in: %s", zerror(code)) : 0;
}

/*
 * No thread sends pings between calls, so an idle session may have expired. And as
 * there are no watches, all that the server can have sent unasked is a hang-up.
 */
static bool is_alive(const struct session *s)
{
	struct pollfd hangup = { .fd = s->fd, .events = POLLIN };

	return s->handle &&
	       clock_now_ms(CLOCK_BOOTTIME) - s->began_ms <
		       (uint64_t)zoo_recv_timeout(s->handle) / 2 &&
	       !poll(&hangup, 1, 0);
}

/* Connects if need be. From here, the server has ENDPOINT_TIMEOUT_MS for all that follows. */
static int session_begin(struct session *s, struct fault *fault)
{
	bool alive = is_alive(s);
	int err;

	s->began_ms = clock_now_ms(CLOCK_BOOTTIME);
	if (alive)
		return 0;

	drop(s);
	err = look_up(s, fault);
	if (err)
		return err;
	for (const struct addrinfo *a = s->lookup.ar_result; a && !s->handle; a = a->ai_next)
		err = connect_to(s, a, fault);
	freeaddrinfo(s->lookup.ar_result);

	if (!err && s->credentials)
		err = log_in(s, fault);
	if (err)
		drop(s);
	return err;
}

/* Returns 0 once every request has its reply, or -EIO. */
static int session_wait(struct session *s, struct fault *fault)
{
	int err = 0;

	while (!err && s->pending)
		err = turn(s, fault);
	if (err)
		drop(s);
	return err;
}

static void on_stat(int code, const struct Stat *stat, const void *context)
{
	struct reply *reply = (struct reply *)context;

	reply->session->pending--;
	reply->code = code;
	if (!code && stat)
		reply->stat = *stat;
}

static void on_created(int code, const char *path, const struct Stat *stat, const void *context)
{
	(void)path;
	on_stat(code, stat, context);
}

static void on_value(int code, const char *bytes, int size, const struct Stat *stat,
		     const void *context)
{
	on_stat(code, stat, context);
	if (!code && size > 0)
		value_copy(&((struct reply *)context)->value, bytes, size);
}

static void on_children(int code, const struct String_vector *names, const void *context)
{
	struct String_vector *copy = &((struct reply *)context)->children;

	on_stat(code, NULL, context);
	if (code || names->count <= 0)
		return;

	allocate_String_vector(copy, names->count);
	allocated(copy->data);
	for (int i = 0; i < names->count; i++)
		copy->data[i] = allocated(strdup(names->data[i]));
}

static struct reply *expect(struct session *s, struct reply *reply)
{
	*reply = (struct reply){ .session = s };
	s->pending++;
	return reply;
}

/* A request that the client would not queue has no completion. */
static void check_queued(int code, struct reply *reply)
{
	if (code)
		on_stat(code, NULL, reply);
}

/* Only queues the read, so @reply must live until session_wait() returns. */
static void znode_get(struct session *s, const char *path, struct reply *reply)
{
	check_queued(zoo_aget(s->handle, path, 0, on_value, expect(s, reply)), reply);
}

static int znode_list(struct session *s, const char *path, struct reply *reply, struct fault *fault)
{
	check_queued(zoo_aget_children(s->handle, path, 0, on_children, expect(s, reply)), reply);
	return session_wait(s, fault);
}

/* A @version of -1 matches any. */
static int znode_set(struct session *s, const char *path, const struct value *value, int version,
		     struct reply *reply, struct fault *fault)
{
	check_queued(zoo_aset(s->handle, path, value->text, value->size, version, on_stat,
			      expect(s, reply)),
		     reply);
	return session_wait(s, fault);
}

/* The znode is persistent. With credentials, it is for their user alone. */
static int znode_create(struct session *s, const char *path, const struct value *value,
			struct reply *reply, struct fault *fault)
{
	const struct ACL_vector *acl = s->credentials ? &ZOO_CREATOR_ALL_ACL : &ZOO_OPEN_ACL_UNSAFE;

	check_queued(zoo_acreate2(s->handle, path, value->text, value->size, acl, ZOO_PERSISTENT,
				  on_created, expect(s, reply)),
		     reply);
	return session_wait(s, fault);
}

/* HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. */
static bool parse_address(struct session *s, const char *address)
{
	bool brackets = *address == '[';
	const char *host = address + brackets;
	size_t size = strcspn(host, brackets ? "]" : ":");
	const char *rest = host + size + (brackets && host[size]);
	uint64_t port;

	if (!size || size >= sizeof(s->host) || (brackets && !host[size]) ||
	    (*rest && *rest != ':') ||
	    snowflake_parse(SNOWFLAKE_DEC, *rest ? rest + 1 : DEFAULT_PORT, &port) || !port ||
	    port > UINT16_MAX)
		return false;

	memcpy(s->host, host, size);
	snprintf(s->port, sizeof(s->port), "%u", (uint16_t)port);
	return true;
}

struct zookeeper {
	struct endpoint endpoint;
	struct session session;
	char chroot[CHROOT_MAX + 1];
	char clock[CHROOT_MAX + STORE_PREFIX_MAX + sizeof("/clock")];
};

struct path {
	char text[CHROOT_MAX + PATH_MAX];
};

static const struct value nothing;

static struct path path_of(const struct zookeeper *zk, const char *key)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s%s", zk->chroot, key);
	return path;
}

static int refused(const struct reply *reply, const char *path, struct fault *fault)
{
	if (reply->code == ZNOAUTH)
		return fail(fault, EIO, "no permission for %s; check zookeeper-credentials", path);
	return fail(fault, EIO, "%s: %s", path, zerror(reply->code));
}

/* Afterwards this session sees every write that was acknowledged before. */
static int catch_up(struct zookeeper *zk, struct fault *fault)
{
	struct reply reply;

	zk->endpoint.clock_ms = 0;
	if (znode_set(&zk->session, zk->clock, &nothing, -1, &reply, fault))
		return -EIO;

	/* While the prefix is missing, this fails too and the time stays unknown. */
	if (reply.code == ZNONODE && znode_create(&zk->session, zk->clock, &nothing, &reply, fault))
		return -EIO;
	if (reply.code && reply.code != ZNONODE && reply.code != ZNODEEXISTS &&
	    reply.code != ZNOAUTH)
		return refused(&reply, zk->clock, fault);

	zk->endpoint.clock_ms = reply.stat.mtime;
	return 0;
}

/* A znode that is missing leaves @reply with a zxid of 0. */
static int get(struct zookeeper *zk, const char *path, struct reply *reply, struct fault *fault)
{
	znode_get(&zk->session, path, reply);
	if (session_wait(&zk->session, fault))
		return -EIO;
	return reply->code && reply->code != ZNONODE ? refused(reply, path, fault) : 0;
}

static int zookeeper_read(struct endpoint *endpoint, struct store_entry *entry, struct fault *fault)
{
	struct zookeeper *zk = (struct zookeeper *)endpoint;
	struct reply reply;

	if (session_begin(&zk->session, fault) || catch_up(zk, fault) ||
	    get(zk, path_of(zk, entry->key).text, &reply, fault))
		return -EIO;

	entry->value = reply.value;
	entry->revision = reply.stat.mzxid;
	return 0;
}

static int changed(const char *path, struct fault *fault)
{
	return fail(fault, EAGAIN, "something else has changed %s", path);
}

/* The chroot is never created, since a typing error in it would start a second, empty store. */
static int create_parents(struct zookeeper *zk, struct path path, struct fault *fault)
{
	char *slash = path.text + strlen(zk->chroot);
	struct reply reply;

	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		if (znode_create(&zk->session, path.text, &nothing, &reply, fault))
			return -EIO;
		/* A parent may exist though we may not create it. If not, creating the key fails. */
		if (reply.code && reply.code != ZNODEEXISTS && reply.code != ZNOAUTH &&
		    reply.code != ZNONODE)
			return refused(&reply, path.text, fault);
		*slash = '/';
	}
	return 0;
}

static int create(struct zookeeper *zk, const struct path *path, const struct value *value,
		  struct reply *reply, struct fault *fault)
{
	if (create_parents(zk, *path, fault) ||
	    znode_create(&zk->session, path->text, value, reply, fault))
		return -EIO;

	if (reply->code == ZNODEEXISTS)
		return changed(path->text, fault);
	if (reply->code != ZNONODE)
		return reply->code ? refused(reply, path->text, fault) : 0;

	if (get(zk, *zk->chroot ? zk->chroot : "/", reply, fault))
		return -EIO;
	if (reply->code == ZNONODE)
		return fail(fault, EIO, "the chroot %s does not exist; create it if it is meant",
			    zk->chroot);
	return fail(fault, EIO, "no permission to create the parents of %s", path->text);
}

static bool is_unchanged(const struct reply *now, const struct store_entry *entry)
{
	return (uint64_t)now->stat.mzxid == entry->revision &&
	       value_equal(&now->value, &entry->value);
}

static int update(struct zookeeper *zk, const char *path, const struct store_entry *entry,
		  const struct value *value, struct reply *reply, struct fault *fault)
{
	struct reply before;

	if (get(zk, path, &before, fault))
		return -EIO;
	/* This server may only be behind, so catch up before giving up. */
	if (!is_unchanged(&before, entry) && (catch_up(zk, fault) || get(zk, path, &before, fault)))
		return -EIO;
	if (!is_unchanged(&before, entry))
		return changed(path, fault);

	if (znode_set(&zk->session, path, value, before.stat.version, reply, fault))
		return -EIO;
	if (reply->code == ZBADVERSION || reply->code == ZNONODE)
		return changed(path, fault);
	if (reply->code)
		return refused(reply, path, fault);
	if (reply->stat.czxid != before.stat.czxid)
		return fail(fault, EIO, "%s was deleted and made again during a write", path);
	return 0;
}

static int zookeeper_swap(struct endpoint *endpoint, struct store_entry *entry,
			  const struct value *value, struct fault *fault)
{
	struct zookeeper *zk = (struct zookeeper *)endpoint;
	struct path path = path_of(zk, entry->key);
	struct reply reply;
	int err;

	if (session_begin(&zk->session, fault))
		return -EIO;
	if (entry->revision)
		err = update(zk, path.text, entry, value, &reply, fault);
	else
		err = create(zk, &path, value, &reply, fault);
	if (err)
		return err;

	entry->revision = reply.stat.mzxid;
	endpoint->clock_ms = reply.stat.mtime;
	return 0;
}

struct listing {
	/* The keys' parent is the start of this key. */
	const char *first;
	int parent_size;
	store_visit_fn *visit;
	void *context;
};

static void child_key(char key[PATH_MAX], const struct listing *listing, const char *name)
{
	snprintf(key, PATH_MAX, "%.*s/%s", listing->parent_size, listing->first, name);
}

static int visit_page(struct zookeeper *zk, const struct listing *listing, char **names, int count,
		      struct fault *fault)
{
	struct reply replies[PAGE_KEYS];
	struct store_entry entry = { 0 };
	int err = session_begin(&zk->session, fault);

	for (int i = 0; !err && i < count; i++) {
		child_key(entry.key, listing, names[i]);
		znode_get(&zk->session, path_of(zk, entry.key).text, &replies[i]);
	}
	err = err ?: session_wait(&zk->session, fault);

	for (int i = 0; !err && i < count; i++) {
		if (replies[i].code == ZNONODE)
			continue;
		child_key(entry.key, listing, names[i]);
		if (replies[i].code)
			return refused(&replies[i], path_of(zk, entry.key).text, fault);
		entry.value = replies[i].value;
		entry.revision = replies[i].stat.mzxid;
		err = listing->visit(&entry, listing->context);
	}
	return err;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int visit_names(struct zookeeper *zk, const struct listing *listing,
		       const struct String_vector *names, const char *first, const char *last,
		       struct fault *fault)
{
	int begin = 0, end = names->count, err = 0;

	if (end)
		qsort(names->data, end, sizeof(*names->data), by_name);
	while (begin < end && strcmp(names->data[begin], first) < 0)
		begin++;
	while (begin < end && strcmp(names->data[end - 1], last) > 0)
		end--;

	for (; !err && begin < end; begin += PAGE_KEYS)
		err = visit_page(zk, listing, names->data + begin, MIN(end - begin, PAGE_KEYS),
				 fault);
	return err;
}

static int zookeeper_list(struct endpoint *endpoint, const char *first, const char *last,
			  store_visit_fn *visit, void *context, struct fault *fault)
{
	struct zookeeper *zk = (struct zookeeper *)endpoint;
	int size = strrchr(first, '/') - first, err;
	struct listing listing = { first, size, visit, context };
	struct path path = path_of(zk, first);
	struct reply reply;

	*strrchr(path.text, '/') = '\0';
	if (session_begin(&zk->session, fault) || catch_up(zk, fault))
		return -EIO;

	err = znode_list(&zk->session, path.text, &reply, fault);
	if (!err && reply.code && reply.code != ZNONODE)
		err = refused(&reply, path.text, fault);
	if (!err)
		err = visit_names(zk, &listing, &reply.children, first + size + 1, last + size + 1,
				  fault);
	deallocate_String_vector(&reply.children);
	return err;
}

/* "" is the root. */
static bool is_path(const char *text)
{
	while (*text == '/') {
		size_t size = 0;

		for (text++; text[size] > ' ' && text[size] <= '~' && !strchr("/,", text[size]);)
			size++;
		if (size <= 2 && strspn(text, ".") >= size)
			return false;
		text += size;
	}
	return !*text;
}

static int set_paths(struct zookeeper *zk, const char *chroot, const char *prefix,
		     struct fault *fault)
{
	size_t size = strlen(chroot);

	while (size && chroot[size - 1] == '/')
		size--;
	if (size > CHROOT_MAX)
		return fail(fault, EINVAL, "the chroot is longer than %d bytes", CHROOT_MAX);
	memcpy(zk->chroot, chroot, size);
	if (!is_path(zk->chroot))
		return fail(fault, EINVAL,
			    "zookeeper is not of the form HOST:PORT,HOST:PORT/CHROOT");

	if (!is_path(prefix))
		return fail(fault, EINVAL,
			    "the prefix is not a path for ZooKeeper, such as /snowflake");
	snprintf(zk->clock, sizeof(zk->clock), "%s%s/clock", zk->chroot, prefix);
	return 0;
}

static struct endpoint *zookeeper_open(const char *address, const char *prefix,
				       const struct config *config, struct fault *fault)
{
	struct zookeeper *zk = allocated(calloc(1, sizeof(*zk)));
	char *server = allocated(strndup(address, strcspn(address, "/")));
	const char *credentials = config->values[SET_ZOOKEEPER_CREDENTIALS];
	int err = set_paths(zk, strchrnul(config->values[SET_ZOOKEEPER], '/'), prefix, fault);

	if (!err && !parse_address(&zk->session, server))
		err = fail(fault, EINVAL,
			   "an endpoint is not a ZooKeeper server, such as HOST:2181");
	if (!err && credentials)
		err = credentials_check("zookeeper-credentials", credentials, fault);
	free(server);
	if (err) {
		free(zk);
		return NULL;
	}
	zk->session.credentials = credentials;
	return &zk->endpoint;
}

static void zookeeper_shut(struct endpoint *endpoint)
{
	struct session *session = &((struct zookeeper *)endpoint)->session;

	drop(session);
	/* libc may yet write to the lookup. */
	if (!session->looking_up)
		free(endpoint);
}

const struct store_backend zookeeper_backend = {
	.open = zookeeper_open,
	.read = zookeeper_read,
	.swap = zookeeper_swap,
	.list = zookeeper_list,
	.close = zookeeper_shut,
};
