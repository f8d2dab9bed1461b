// SPDX-License-Identifier: GPL-2.0-or-later
// Many small allocations that never move and are freed together. A zeroed arena is empty.
#pragma once

#include "base/types.h"

struct arena {
	struct arena_block *newest;
	size_t used;
	size_t capacity;
};

// Zeroed, and aligned for a u64.
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
// The copy is followed by a NUL.
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_copy_string(struct arena *arena, const char *string);
void arena_deinit(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
