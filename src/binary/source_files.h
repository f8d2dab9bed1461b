// SPDX-License-Identifier: GPL-2.0-or-later
// The text of the source files that debug information names, each read once.
#pragma once

#include "base/container/interner.h"
#include "base/text.h"

struct source_file {
	const char *path;
	// Empty if it cannot be read.
	struct text contents;
	// Where each line starts.
	struct u32_list lines;
	// In nanoseconds since 1970.
	s64 modified_at;
	bool has_md5;
	u8 md5[16];
};

// For one thread at a time. Zeroed, it is empty.
struct source_files {
	struct interner paths;
	VECTOR(struct source_file *) files;
};

struct source_file *source_files_get(struct source_files *files, const char *path);
void source_files_deinit(struct source_files *files);

// Without its line ending. Lines count from 1. `data` is NULL if there is no such line.
struct bytes source_file_line(const struct source_file *file, u32 number);
bool source_file_has_md5(struct source_file *file, const u8 *md5);
