// SPDX-License-Identifier: GPL-2.0-or-later
// Where in each function the samples were taken. Only sampled addresses take room, so the size of
// a function and the number of events cost nothing. A zeroed set of counts is empty.
#pragma once

#include "analysis/profile/tally.h"
#include "base/container/map.h"

struct address_count {
	// In the function's module.
	u64 offset;
	// An event's index.
	u32 event;
	// The number plus one of another count of the same function, or zero.
	u32 next;
	struct weight weight;
};

struct address_counts {
	VECTOR_OF(struct address_count);
	struct key_table numbers;
	// From a symbol to the number plus one of its first count.
	struct map first_of_function;
};

void address_counts_add(struct address_counts *counts, const struct symbol *function, u64 offset,
			u32 event, struct weight weight);
void address_counts_deinit(struct address_counts *counts);

static inline const struct address_count *address_counts_follow(const struct address_counts *counts,
								size_t link)
{
	return link ? &counts->items[link - 1] : NULL;
}

// Declares `count` and visits a function's counts in no particular order.
#define address_counts_for_each(count, counts, function)                                    \
	for (const struct address_count *count = address_counts_follow(                     \
		     counts, map_get(&(counts)->first_of_function, (uintptr_t)(function))); \
	     count; count = address_counts_follow(counts, count->next))
