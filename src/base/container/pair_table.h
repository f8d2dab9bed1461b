// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers distinct pairs of u32 0, 1, 2, ... in about 14 bytes each. A zeroed table is empty.
#pragma once

#include "base/container/hash.h"
#include "base/container/vector.h"

struct pair {
	u32 first;
	u32 second;
};

struct pair_table {
	VECTOR_OF(struct pair);
	// A pair's number plus one; zero marks a free slot.
	u32 *slots;
	size_t slot_count;
};

void pair_table_grow(struct pair_table *table);
// Frees all but the pairs themselves. Adding builds the index again.
void pair_table_drop_index(struct pair_table *table);
void pair_table_deinit(struct pair_table *table);

static inline u32 *pair_table_probe(const struct pair_table *table, struct pair pair)
{
	for (size_t index = hash_u64((u64)pair.first << 32 | pair.second);; index++) {
		u32 *slot = &table->slots[index & (table->slot_count - 1)];

		if (!*slot || !memcmp(&table->items[*slot - 1], &pair, sizeof(pair)))
			return slot;
	}
}

static inline u32 pair_table_add(struct pair_table *table, u32 first, u32 second)
{
	struct pair pair = { first, second };

	if (unlikely(table->count * 3 >= table->slot_count * 2))
		pair_table_grow(table);
	u32 *slot = pair_table_probe(table, pair);

	if (unlikely(!*slot)) {
		vector_push(table, pair);
		*slot = table->count;
	}
	return *slot - 1;
}
