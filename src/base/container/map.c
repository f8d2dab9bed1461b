// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/map.h"

#include "base/alloc.h"

void map_grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	map_for_each(entry, &old)
		*map_probe(map, entry->key) = *entry;
	free(old.slots);
}

void map_remove(struct map *map, u64 key)
{
	if (!map_get(map, key))
		return;
	size_t mask = map->capacity - 1;
	size_t hole = map_probe(map, key) - map->slots;

	// Later entries of the cluster move back, so that no probe stops early at the hole.
	for (size_t slot = (hole + 1) & mask; map->slots[slot].value; slot = (slot + 1) & mask) {
		size_t displacement = (slot - hash_u64(map->slots[slot].key)) & mask;

		if (displacement >= ((slot - hole) & mask)) {
			map->slots[hole] = map->slots[slot];
			hole = slot;
		}
	}
	map->slots[hole] = (struct map_entry){ 0 };
	map->count--;
}

void map_deinit(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
