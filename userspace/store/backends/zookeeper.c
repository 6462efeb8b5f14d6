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
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../util/message.h"
#include "../backend.h"
#include "zookeeper_session.h"

#define CHROOT_MAX 256
/* How many reads of a listing are under way at once. */
#define PAGE_KEYS 64

struct zookeeper {
	struct endpoint endpoint;
	struct session *session;
	char chroot[CHROOT_MAX + 1];
	char clock[CHROOT_MAX + STORE_PREFIX_MAX + sizeof("/clock")];
};

struct path {
	char text[CHROOT_MAX + PATH_MAX];
};

static const struct sealed nothing;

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
	if (znode_set(zk->session, zk->clock, &nothing, -1, &reply, fault))
		return -EIO;

	/* While the prefix is missing, this fails too and the time stays unknown. */
	if (reply.code == ZNONODE && znode_create(zk->session, zk->clock, &nothing, &reply, fault))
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
	znode_get(zk->session, path, reply);
	if (session_wait(zk->session, fault))
		return -EIO;
	return reply->code && reply->code != ZNONODE ? refused(reply, path, fault) : 0;
}

static int zookeeper_read(struct endpoint *endpoint, struct store_entry *entry, struct fault *fault)
{
	struct zookeeper *zk = (struct zookeeper *)endpoint;
	struct reply reply;

	if (session_begin(zk->session, fault) || catch_up(zk, fault) ||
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
		if (znode_create(zk->session, path.text, &nothing, &reply, fault))
			return -EIO;
		/* A parent may exist though we may not create it. If not, creating the key fails. */
		if (reply.code && reply.code != ZNODEEXISTS && reply.code != ZNOAUTH &&
		    reply.code != ZNONODE)
			return refused(&reply, path.text, fault);
		*slash = '/';
	}
	return 0;
}

static int create(struct zookeeper *zk, const struct path *path, const struct sealed *value,
		  struct reply *reply, struct fault *fault)
{
	if (create_parents(zk, *path, fault) ||
	    znode_create(zk->session, path->text, value, reply, fault))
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
	       sealed_equal(&now->value, &entry->value);
}

static int update(struct zookeeper *zk, const char *path, const struct store_entry *entry,
		  const struct sealed *value, struct reply *reply, struct fault *fault)
{
	struct reply before;

	if (get(zk, path, &before, fault))
		return -EIO;
	/* This server may only be behind, so catch up before giving up. */
	if (!is_unchanged(&before, entry) && (catch_up(zk, fault) || get(zk, path, &before, fault)))
		return -EIO;
	if (!is_unchanged(&before, entry))
		return changed(path, fault);

	if (znode_set(zk->session, path, value, before.stat.version, reply, fault))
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
			  const struct sealed *value, struct fault *fault)
{
	struct zookeeper *zk = (struct zookeeper *)endpoint;
	struct path path = path_of(zk, entry->key);
	struct reply reply;
	int err;

	if (session_begin(zk->session, fault))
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
	int err = session_begin(zk->session, fault);

	for (int i = 0; !err && i < count; i++) {
		child_key(entry.key, listing, names[i]);
		znode_get(zk->session, path_of(zk, entry.key).text, &replies[i]);
	}
	err = err ?: session_wait(zk->session, fault);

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
	if (session_begin(zk->session, fault) || catch_up(zk, fault))
		return -EIO;

	err = znode_list(zk->session, path.text, &reply, fault);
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
			    "zookeeper is not of the form HOST:PORT,HOST:PORT/CHROOT at " QUOTED,
			    chroot);

	if (!is_path(prefix))
		return fail(fault, EINVAL,
			    "the prefix " QUOTED " is not a path for ZooKeeper, such as /snowflake",
			    prefix);
	snprintf(zk->clock, sizeof(zk->clock), "%s%s/clock", zk->chroot, prefix);
	return 0;
}

static struct endpoint *zookeeper_open(const char *address, const char *prefix,
				       const struct config *config, struct fault *fault)
{
	struct zookeeper *zk = allocated(calloc(1, sizeof(*zk)));
	char *server = allocated(strndup(address, strcspn(address, "/")));

	if (!set_paths(zk, strchrnul(config->values[SET_ZOOKEEPER], '/'), prefix, fault))
		zk->session =
			session_open(server, config->values[SET_ZOOKEEPER_CREDENTIALS], fault);
	free(server);

	if (zk->session)
		return &zk->endpoint;
	free(zk);
	return NULL;
}

static void zookeeper_shut(struct endpoint *endpoint)
{
	session_close(((struct zookeeper *)endpoint)->session);
	free(endpoint);
}

const struct store_backend zookeeper_backend = {
	.open = zookeeper_open,
	.read = zookeeper_read,
	.swap = zookeeper_swap,
	.list = zookeeper_list,
	.close = zookeeper_shut,
};
