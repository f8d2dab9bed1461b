// SPDX-License-Identifier: GPL-2.0-or-later
// A JIT map or jitdump file, which its runtime may still be adding to. It is read and never
// mapped, because the next process with the same pid truncates it.
#pragma once

#include "base/error.h"
#include "base/text.h"

#define JIT_FILE_LIMIT_GIB 4

// A zeroed one has not been found.
struct jit_file {
	char *path;
	// As of when it was last read. The time is in nanoseconds since 1970.
	u64 size;
	s64 modified_at;
};

// Says whether `path` is a regular file, and if so takes it in place of any other.
bool jit_file_try(struct jit_file *file, const char *path);
// Whether it has more than when it was last read.
bool jit_file_has_grown(const struct jit_file *file);
// Appends its contents from `offset` on.
struct error *jit_file_read(struct jit_file *file, u64 offset, struct text *contents) MUST_CHECK;
// Whether `longer` is `file` with more at its end.
bool jit_file_is_continued_by(const struct jit_file *file, const struct jit_file *longer);
void jit_file_deinit(struct jit_file *file);
