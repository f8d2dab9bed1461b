// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/range_map.h"

#include "binary/address_array.h"

// The ranges that a sweep has entered, with the greatest value first.
struct range_heap {
	VECTOR_OF(struct valued_range);
};

static void heap_push(struct range_heap *heap, struct valued_range range)
{
	size_t hole = heap->count;

	vector_push(heap, range);
	for (; hole && heap->items[(hole - 1) / 2].value < range.value; hole = (hole - 1) / 2)
		heap->items[hole] = heap->items[(hole - 1) / 2];
	heap->items[hole] = range;
}

static void heap_pop(struct range_heap *heap)
{
	struct valued_range last = heap->items[--heap->count];
	size_t hole = 0;

	for (size_t child; (child = hole * 2 + 1) < heap->count; hole = child) {
		if (child + 1 < heap->count &&
		    heap->items[child + 1].value > heap->items[child].value)
			child++;
		if (heap->items[child].value <= last.value)
			break;
		heap->items[hole] = heap->items[child];
	}
	heap->items[hole] = last;
}

void range_map_add(struct range_map *map, u64 start, u64 end, u32 value)
{
	if (start < end)
		vector_push(map, (struct valued_range){ start, end, value });
}

void range_map_finish(struct range_map *map)
{
	struct range_map given = *map;
	struct range_heap entered = { 0 };
	u64 position = 0;

	*map = (struct range_map){ 0 };
	vector_sort_by_address(&given);
	for (size_t next = 0; next < given.count || entered.count;) {
		if (!entered.count)
			position = given.items[next].start;
		while (next < given.count && given.items[next].start == position)
			heap_push(&entered, given.items[next++]);

		u64 end = entered.items[0].end;

		if (next < given.count)
			end = MIN(end, given.items[next].start);
		range_map_add(map, position, end, entered.items[0].value);
		position = end;
		while (entered.count && entered.items[0].end <= position)
			heap_pop(&entered);
	}
	vector_deinit(&entered);
	vector_deinit(&given);
}

u32 range_map_find(const struct range_map *map, u64 address)
{
	const struct valued_range *range = vector_find_by_address(map, address);

	return range && address < range->end ? range->value : RANGE_MAP_ABSENT;
}

void range_map_deinit(struct range_map *map)
{
	vector_deinit(map);
}
