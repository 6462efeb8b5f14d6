// SPDX-License-Identifier: MIT

#include <string.h>

#include "memory.h"

/* The first entry is the confirmed write, and the others form a ring. */
static unsigned int last_entry(const struct memory *m)
{
	return 1 + m->count % (MEMORY_WRITES - 1);
}

static void set_entry(struct memory *m, unsigned int i, const struct record *record)
{
	m->writes[i].machine_id = record->machine_id;
	m->writes[i].mark_ms = record->mark_ms;
}

void memory_add(struct memory *m, const struct record *record)
{
	m->count++;
	set_entry(m, last_entry(m), record);
}

void memory_drop(struct memory *m)
{
	m->writes[last_entry(m)].mark_ms = 0;
	m->count--;
}

void memory_confirm(struct memory *m, const struct record *record, uint64_t setbacks)
{
	set_entry(m, 0, record);
	m->held = *record;
	m->released = false;
	m->setbacks = setbacks;
	memset(&m->writes[1], 0, sizeof(m->writes) - sizeof(*m->writes));
}

bool memory_has(const struct memory *m, const struct record *record)
{
	for (unsigned int i = 0; i < MEMORY_WRITES; i++) {
		if (m->writes[i].machine_id == record->machine_id &&
		    m->writes[i].mark_ms == record->mark_ms)
			return true;
	}
	return false;
}
