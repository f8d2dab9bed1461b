// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/key_table.h"

#include "base/container/hash.h"

// A slot's number needs only the bits that index the slots. The others hold some of the key's
// hash, so that a probe seldom has to fetch a key that is not the one.
static u32 *probe(const struct key_table *table, u64 hash, const void *key, size_t key_size)
{
	u32 mask = table->slot_count - 1, check = (u32)(hash >> 32) & ~mask;

	for (size_t index = hash;; index++) {
		u32 *slot = &table->slots[index & mask];

		if (!*slot ||
		    (key && (*slot & ~mask) == check &&
		     !memcmp(key_table_get(table, (*slot & mask) - 1, key_size), key, key_size)))
			return slot;
	}
}

static u32 slot_value(const struct key_table *table, u64 hash, u32 id)
{
	return ((u32)(hash >> 32) & ~(u32)(table->slot_count - 1)) | (id + 1);
}

static void grow(struct key_table *table, size_t key_size)
{
	free(table->slots);
	table->slot_count = MAX(table->slot_count * 2, (size_t)64);
	table->slots = xcalloc(table->slot_count, sizeof(*table->slots));
	for (u32 id = 0; id < table->count; id++) {
		u64 hash = hash_bytes(key_table_get(table, id, key_size), key_size);

		*probe(table, hash, NULL, key_size) = slot_value(table, hash, id);
	}
}

u32 key_table_add(struct key_table *table, const void *key, size_t key_size)
{
	if (unlikely(table->count * 4 >= table->slot_count * 3))
		grow(table, key_size);
	u64 hash = hash_bytes(key, key_size);
	u32 *slot = probe(table, hash, key, key_size);

	if (!*slot) {
		if (table->count % KEYS_PER_BLOCK == 0)
			vector_push(&table->blocks, xmalloc(KEYS_PER_BLOCK * key_size));
		memcpy(key_table_get(table, table->count, key_size), key, key_size);
		*slot = slot_value(table, hash, table->count++);
	}
	return (*slot & (table->slot_count - 1)) - 1;
}

void key_table_deinit(struct key_table *table)
{
	vector_for_each(block, &table->blocks)
		free(*block);
	vector_deinit(&table->blocks);
	free(table->slots);
	*table = (struct key_table){ 0 };
}
