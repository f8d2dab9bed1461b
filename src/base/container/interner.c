// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/interner.h"

#include "base/container/hash.h"

struct interner_slot {
	u32 hash;
	// The key's number plus one; zero marks a free slot.
	u32 ordinal;
};

static struct interner_slot *probe(const struct interner *interner, u32 hash, const void *key,
				   size_t size)
{
	for (size_t index = hash;; index++) {
		struct interner_slot *slot = &interner->slots[index & (interner->capacity - 1)];

		if (!slot->ordinal)
			return slot;
		if (slot->hash != hash)
			continue;
		const struct bytes *known = &interner->keys.items[slot->ordinal - 1];

		if (known->size == size && (!size || !memcmp(known->data, key, size)))
			return slot;
	}
}

static void grow(struct interner *interner)
{
	size_t capacity = interner->capacity ? interner->capacity * 2 : 16;
	struct interner_slot *slots = xcalloc(capacity, sizeof(*slots));

	for (size_t old = 0; old < interner->capacity; old++) {
		if (!interner->slots[old].ordinal)
			continue;
		size_t index = interner->slots[old].hash;

		while (slots[index & (capacity - 1)].ordinal)
			index++;
		slots[index & (capacity - 1)] = interner->slots[old];
	}
	free(interner->slots);
	interner->slots = slots;
	interner->capacity = capacity;
}

u32 interner_add(struct interner *interner, const void *key, size_t size)
{
	if (unlikely(interner->keys.count * 4 >= interner->capacity * 3))
		grow(interner);
	u32 hash = hash_bytes(key, size);
	struct interner_slot *slot = probe(interner, hash, key, size);

	if (!slot->ordinal) {
		vector_push(&interner->keys,
			    (struct bytes){ arena_copy(&interner->storage, key, size), size });
		*slot = (struct interner_slot){ hash, interner->keys.count };
	}
	return slot->ordinal - 1;
}

u32 interner_find(const struct interner *interner, const void *key, size_t size)
{
	if (!interner->capacity)
		return INTERNER_ABSENT;
	u32 ordinal = probe(interner, hash_bytes(key, size), key, size)->ordinal;

	return ordinal ? ordinal - 1 : INTERNER_ABSENT;
}

const char *interner_add_string(struct interner *interner, const char *string)
{
	return interner_key(interner, interner_add(interner, string, strlen(string)));
}

void interner_deinit(struct interner *interner)
{
	vector_deinit(&interner->keys);
	free(interner->slots);
	arena_deinit(&interner->storage);
	*interner = (struct interner){ 0 };
}
