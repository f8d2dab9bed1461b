// SPDX-License-Identifier: GPL-2.0-or-later
// inject --jit: gives each generated function that a sample reaches an ELF file, and maps that just
// before the sample. So code that never ran costs nothing, and the output needs no second sort.
#pragma once

#include "analysis/inject/id_table.h"
#include "pipeline/pipeline.h"

// A zeroed one may be deinitialised.
struct jitted_files {
	struct id_table *ids;
	// Where the files go.
	char *directory;
	char *cache_root;
	struct resolver resolver;
	// From a struct jit_function to its file's path.
	struct map paths;
	// From a pid to the struct address_space of the files that a reader has mapped by now.
	struct map spaces;
};

// `output` is the path of the recording that is being written, or NULL.
struct error *jitted_files_init(struct jitted_files *files, struct id_table *ids,
				const char *output) MUST_CHECK;
// Takes every item in order, and appends to `out` the records that have to precede it.
struct error *jitted_files_take(struct jitted_files *files, const struct item *item,
				struct text *out) MUST_CHECK;
void jitted_files_deinit(struct jitted_files *files);
