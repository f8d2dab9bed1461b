// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/profile/address_counts.h"

#define BLOCK_SIZE 512

static u64 block_key(const struct module *module, u64 block)
{
	return hash_pair(module->index, block);
}

void address_counts_add(struct address_counts *counts, struct module *module, u64 offset, u32 event,
			struct weight weight)
{
	const u64 key[] = { map_key_pair(module->index, event), offset };
	u32 number = key_table_add(&counts->numbers, key, sizeof(key));

	if (number == counts->count) {
		struct map_entry *first =
			map_claim(&counts->first_in_block, block_key(module, offset / BLOCK_SIZE));

		vector_push(counts, (struct address_count){ .module = module,
							    .offset = offset,
							    .event = event,
							    .next = first->value });
		first->value = counts->count;
	}
	weight_add(&counts->items[number].weight, weight);
}

static bool is_within(const struct address_count *count, const struct module *module, u64 start,
		      u64 end)
{
	return count->module == module && count->offset - start < end - start;
}

void address_counts_find(const struct address_counts *counts, const struct module *module,
			 u64 start, u64 end, struct u32_list *numbers)
{
	// A symbol can claim any size.
	if ((end - start) / BLOCK_SIZE >= counts->count) {
		for (u32 number = 0; number < counts->count; number++)
			if (is_within(&counts->items[number], module, start, end))
				vector_push(numbers, number);
		return;
	}
	for (u64 block = start / BLOCK_SIZE; start < end && block <= (end - 1) / BLOCK_SIZE;
	     block++)
		for (u32 link = map_get(&counts->first_in_block, block_key(module, block)); link;
		     link = counts->items[link - 1].next)
			if (is_within(&counts->items[link - 1], module, start, end))
				vector_push(numbers, link - 1);
}

void address_counts_deinit(struct address_counts *counts)
{
	vector_deinit(counts);
	key_table_deinit(&counts->numbers);
	map_deinit(&counts->first_in_block);
}
