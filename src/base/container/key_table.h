// SPDX-License-Identifier: GPL-2.0-or-later
// As an interner, for keys that all have one size, which lets it spend only about 6 bytes a key
// on top of the key itself. Keys never move. A zeroed table is empty.
#pragma once

#include "base/container/vector.h"

// Enough for a block to be mapped by itself, and so to be given back when it is freed.
#define KEYS_PER_BLOCK 16384

struct key_table {
	VECTOR(u8 *) blocks;
	size_t count;
	// A key's number plus one; zero marks a free slot.
	u32 *slots;
	size_t slot_count;
};

// Keys are compared as bytes, so their padding must be zeroed.
u32 key_table_add(struct key_table *table, const void *key, size_t key_size);
void key_table_deinit(struct key_table *table);

static inline void *key_table_get(const struct key_table *table, u32 id, size_t key_size)
{
	return table->blocks.items[id / KEYS_PER_BLOCK] + id % KEYS_PER_BLOCK * key_size;
}
