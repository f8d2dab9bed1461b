// SPDX-License-Identifier: GPL-2.0-or-later
// --per-event-dump: a file for each event, called RECORDING.EVENT.dump.
#pragma once

#include "perfdata/recording.h"

struct event_file {
	char *path;
	// Append here.
	struct text pending;
	u64 size;
	u64 sample_count;
};

// Events of the same name share a file. Zeroed, it has none.
struct event_files {
	VECTOR_OF(struct event_file);
	// An index into the above for each of the recording's events.
	struct u32_list by_event;
};

// Creates the files, empty.
struct error *event_files_init(struct event_files *files, const struct recording *recording)
	MUST_CHECK;
void event_files_deinit(struct event_files *files);
// Writes out the files that have gathered enough to make it worth it.
struct error *event_files_flush(struct event_files *files) MUST_CHECK;
// Writes out the rest, and says in `summary` what went where.
struct error *event_files_finish(struct event_files *files, struct text *summary) MUST_CHECK;

static inline struct event_file *event_files_find(const struct event_files *files,
						  const struct recorded_event *event)
{
	return &files->items[files->by_event.items[event->index]];
}
