/* SPDX-License-Identifier: MIT */
/*
 * Requests to one ZooKeeper server, through Apache's single-threaded C client. The
 * session owns nothing, so it is made when needed and dropped after any error.
 */
#ifndef STORE_ZOOKEEPER_SESSION_H
#define STORE_ZOOKEEPER_SESSION_H

#include <zookeeper/zookeeper.h>

#include "../seal.h"

struct session;

struct reply {
	/* ZOK, or a refusal such as ZNONODE. */
	int code;
	struct Stat stat;
	/* From znode_get(). */
	struct sealed value;
	/* From znode_list(). The caller frees it with deallocate_String_vector(). */
	struct String_vector children;

	struct session *session;
};

/*
 * @address is HOST[:PORT], and @credentials a file that holds USER:PASSWORD, or NULL.
 * Checks them, but makes no connection. NULL on failure.
 */
struct session *session_open(const char *address, const char *credentials, struct fault *fault);
void session_close(struct session *session);

/* Connects if need be. From here, the server has ENDPOINT_TIMEOUT_MS for all that follows. */
int session_begin(struct session *session, struct fault *fault);

/* Queues a read, whose @reply must live until session_wait() returns. */
void znode_get(struct session *session, const char *path, struct reply *reply);

/* Returns 0 once every request has its reply, or -EIO. */
int session_wait(struct session *session, struct fault *fault);

/* These make one request, and return as session_wait() does. */
int znode_list(struct session *session, const char *path, struct reply *reply, struct fault *fault);
/* A @version of -1 matches any. */
int znode_set(struct session *session, const char *path, const struct sealed *value, int version,
	      struct reply *reply, struct fault *fault);
/* The znode is persistent. With credentials, it is for their user alone. */
int znode_create(struct session *session, const char *path, const struct sealed *value,
		 struct reply *reply, struct fault *fault);

#endif /* STORE_ZOOKEEPER_SESSION_H */
