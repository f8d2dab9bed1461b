// SPDX-License-Identifier: GPL-2.0-or-later
// The build ids of inject's output. One that the input gives is kept, unless the user knows better.
#pragma once

#include "pipeline/session.h"

// Which binaries are looked up on this machine if the input does not identify them.
enum id_scope { IDS_OF_NONE, IDS_OF_USED, IDS_OF_ALL };

// A zeroed one is empty.
struct known_build_ids {
	struct interner paths;
	VECTOR(struct build_id) ids;
};

// `list` is as --known-build-ids takes it: "ID PATH" or "file://NAME", with commas between.
struct error *known_build_ids_add(struct known_build_ids *known, const char *list) MUST_CHECK;
void known_build_ids_deinit(struct known_build_ids *known);

// Set the first five members, and zero the rest.
struct id_table {
	struct session *session;
	enum id_scope scope;
	const struct known_build_ids *known;
	// A pipe has no header, so each id has to be a record that comes before its mapping.
	bool is_for_pipe;
	bool verbose;

	// Only its build ids are used.
	struct recording_info output;
	struct interner paths;
	size_t modules_seen;
	// The modules that were identified from this machine's files.
	VECTOR(struct module *) identified;
};

// These append to `out` the records that the output needs.
void id_table_begin(struct id_table *table, struct text *out);
// Call before writing any record that the session has applied since the last call.
void id_table_put_new_modules(struct id_table *table, struct text *out);
// For a file that the input does not have.
void id_table_add_file(struct id_table *table, const char *path, const struct build_id *id,
		       struct text *out);
// For a RECORD_BUILD_ID, and for a PERF_RECORD_MMAP2.
struct error *id_table_put_record(struct id_table *table, const struct record *record,
				  struct text *out) MUST_CHECK;
struct error *id_table_put_mapping(const struct id_table *table, const struct record *record,
				   struct text *out) MUST_CHECK;

// Lends the table to `info`, and puts the binaries that were identified in the build-id cache.
void id_table_finish(struct id_table *table, struct recording_info *info);
void id_table_deinit(struct id_table *table);
