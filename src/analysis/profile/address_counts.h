// SPDX-License-Identifier: GPL-2.0-or-later
// The samples at each address. Only sampled addresses take room, so the size of a function and the
// number of events cost nothing. A zeroed set of counts is empty.
#pragma once

#include "analysis/profile/tally.h"
#include "base/container/map.h"

struct address_count {
	struct module *module;
	u64 offset;
	// An event's index.
	u32 event;
	// The number plus one of another count in the same block of code, or zero.
	u32 next;
	struct weight weight;
};

struct address_counts {
	VECTOR_OF(struct address_count);
	struct key_table numbers;
	// From a block of code to the number plus one of its first count.
	struct map first_in_block;
};

void address_counts_add(struct address_counts *counts, struct module *module, u64 offset, u32 event,
			struct weight weight);
// Appends the numbers of the counts from `start` to before `end`, in no particular order.
void address_counts_find(const struct address_counts *counts, const struct module *module,
			 u64 start, u64 end, struct u32_list *numbers);
void address_counts_deinit(struct address_counts *counts);
