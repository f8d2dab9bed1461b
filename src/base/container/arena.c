// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/arena.h"

#include <string.h>

#include "base/alloc.h"

#define SMALLEST_BLOCK ((size_t)1 << 10)
#define LARGEST_BLOCK ((size_t)256 << 10)

struct arena_block {
	struct arena_block *older;
	_Alignas(u64) u8 bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = ALIGN_UP(size, sizeof(u64));
	if (!arena->newest || size > arena->capacity - arena->used) {
		size_t usual = MIN(MAX(arena->capacity * 2, SMALLEST_BLOCK), LARGEST_BLOCK);
		size_t capacity = MAX(size, usual);
		struct arena_block *block = xcalloc(1, sizeof(*block) + capacity);

		block->older = arena->newest;
		*arena = (struct arena){ .newest = block, .capacity = capacity };
	}
	arena->used += size;
	return arena->newest->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size + 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_copy_string(struct arena *arena, const char *string)
{
	return arena_copy(arena, string, strlen(string));
}

void arena_deinit(struct arena *arena)
{
	for (struct arena_block *block = arena->newest, *older; block; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
