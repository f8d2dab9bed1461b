// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a process's JIT files, and makes sure that they are not those of another with its pid.
#pragma once

#include "binary/jit/jit_entry.h"
#include "binary/jit/jit_file.h"
#include "binary/search/search.h"

struct jit_search {
	const struct search_context *context;
	const struct module_identity *identity;
	// Of the cache's entry for the process, whether or not there is one.
	struct build_id id;
	struct jit_notes notes;
};

enum jit_source {
	JIT_FILE_MISSING,
	// What the recorder or an archive kept, or the same with more at its end.
	JIT_FILE_KEPT,
	JIT_FILE_ORIGINAL,
	// The original, written to after the recording by a process that cannot be found.
	JIT_FILE_LATER,
};

void jit_search_init(struct jit_search *search, const struct search_context *context,
		     const struct module_identity *identity);
void jit_search_deinit(struct jit_search *search);

enum jit_source jit_search_map(const struct jit_search *search, struct jit_file *file);
// `path` is the one that the process mapped.
enum jit_source jit_search_dump(const struct jit_search *search, const char *path,
				struct jit_file *file);
