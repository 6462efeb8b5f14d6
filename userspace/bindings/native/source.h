/* SPDX-License-Identifier: MIT */
/*
 * The open device, for the Python, Java and Node packages.
 *
 * libsnowflake keeps a run of ids for each thread of the system, behind a function
 * call. That suits none of them: their tasks move between threads, and a call into C
 * costs more than an id. So a source keeps one run, where the runtime can read it.
 *
 * The caller serialises the functions that take a source. They never wait, and they
 * return a negative errno value on failure.
 */
#ifndef SNOWFLAKE_SOURCE_H
#define SNOWFLAKE_SOURCE_H

#include "pace.h"

/* The longest single wait, after which a caller sees whether it should give up. */
#define SOURCE_WAIT_MS 20

/* Java and JavaScript know these offsets. A forked child finds all of it zero. */
struct source_run {
	uint64_t generation;
	uint64_t next;
	uint64_t stride;
	uint32_t left;
};

struct source {
	/* The two halves of one mapping of @size bytes. */
	struct snowflake_page *page;
	struct source_run *run;
	size_t size;

	struct snowflake_device device;
	struct snowflake_pace pace;
	/* How many forks and clones it has found itself to have gone through. */
	int copies;
};

/* Its ids have the layout @stated, or the host's if that is NULL. */
int source_open(struct source *source, const struct snowflake_layout *stated);

/* The same with a layout's text, which is empty for the host's. @source must begin as zero. */
static inline int source_open_text(struct source *source, const char *text)
{
	struct snowflake_layout layout;

	if (!*text)
		return source_open(source, NULL);
	return snowflake_layout_parse(text, &layout, NULL, 0) ?: source_open(source, &layout);
}

/* What an error of @source means, also after it failed to open. */
static inline const char *source_explain(const struct source *source, int error)
{
	return snowflake_device_explain(&source->device, error);
}

/* Lets go of the device. The mapping stays readable, for those who race with this. */
void source_close(struct source *source);

/* Closes @source if need be, and unmaps it. */
void source_destroy(struct source *source);

static inline bool source_is_current(const struct source *source, uint64_t generation)
{
	return generation == snowflake_device_generation(&source->device);
}

/* The caller's next id, unless the run is used up or may no longer be used. */
static inline bool source_take(struct source *source, uint64_t *id)
{
	struct source_run *run = source->run;

	if (!run->left || !source_is_current(source, run->generation))
		return false;

	*id = run->next;
	run->next += run->stride;
	run->left--;
	return true;
}

/* Replaces the run, and takes its first id. The caller is about to use @need ids. */
int source_refill(struct source *source, size_t need, uint64_t *id);

/*
 * Sleeps until a refill that failed with @error, -EAGAIN or -ENODATA, is worth another
 * try. It is false after a signal, and after SOURCE_WAIT_MS. It needs no lock, but the
 * caller must keep @fd open, or another file could take its number.
 */
bool source_wait(int fd, int error);

/*
 * @source->copies, brought up to date. If that changes during a batch, the original has
 * the batch's first ids too. @generation is the page's from before the batch.
 */
int source_copies(struct source *source, uint64_t generation);

#endif /* SNOWFLAKE_SOURCE_H */
