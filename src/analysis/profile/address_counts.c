// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/profile/address_counts.h"

void address_counts_add(struct address_counts *counts, const struct symbol *function, u64 offset,
			u32 event, struct weight weight)
{
	const u64 key[] = { (uintptr_t)function, offset, event };
	u32 number = key_table_add(&counts->numbers, key, sizeof(key));

	if (number == counts->count) {
		struct map_entry *first = map_claim(&counts->first_of_function, key[0]);

		vector_push(counts, (struct address_count){ .offset = offset,
							    .event = event,
							    .next = first->value });
		first->value = counts->count;
	}
	weight_add(&counts->items[number].weight, weight);
}

void address_counts_deinit(struct address_counts *counts)
{
	vector_deinit(counts);
	key_table_deinit(&counts->numbers);
	map_deinit(&counts->first_of_function);
}
