// SPDX-License-Identifier: GPL-2.0-or-later
// Answers what source code is at an address. A unit is indexed when an address first falls in it.
// For one thread at a time.
#pragma once

#include "binary/search/search.h"

// All of these must outlive the index.
struct source_origin {
	const struct elf_file *file;
	// dwz's common file, or NULL.
	const struct elf_file *common;
	// To find split units by: the recorded path of the binary, and the rules of the search.
	const char *binary;
	const struct search_context *search;
};

struct source_index *source_index_create(const struct source_origin *origin, bool demangle);
void source_index_destroy(struct source_index *index);
// The frames live as long as the index.
struct source_frames source_index_find(struct source_index *index, u64 address);
// What has been found wrong so far.
struct module_condition source_index_condition(const struct source_index *index);
