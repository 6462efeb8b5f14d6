/* SPDX-License-Identifier: MIT */
/*
 * Which records of JSON are the rows. In JSON lines they are the outermost values. In
 * an array they are its elements, and in a page of an API those of the array under one key.
 */
#ifndef INSPECT_PAGE_H
#define INSPECT_PAGE_H

#include "json.h"
#include "type.h"

struct page {
	/* Are the rows the elements of an array, and under which key does it lie? */
	bool elements;
	char array[JSON_KEY_MAX];
};

/*
 * Judges by the records that @json holds, which must have @type, or else the key @name
 * if that is not NULL. Returns false, having said why, if several arrays would do.
 */
bool page_choose(struct page *page, const struct json *json, const struct value_type *type,
		 const char *name);

/* Is @record a row? One that should have held rows, and does not, gets a notice. */
bool page_has(const struct page *page, const struct json_record *record);

/* How well @name fits the end of @key, as "id" does "data.id"; 0 for not at all. */
int page_key_fit(const char *key, const char *name);

/* The number of objects that @key lies within. */
int page_key_depth(const char *key);

#endif /* INSPECT_PAGE_H */
