// SPDX-License-Identifier: GPL-2.0-or-later
// Sorts and searches arrays of any structure whose first member is a u64 address.
#pragma once

#include "base/container/vector.h"

// Stable, and linear in `count`.
void address_array_sort(void *items, size_t count, size_t item_size);

// How many items of a sorted array have an address of at most `address`.
static inline size_t address_array_rank(const void *items, size_t count, size_t item_size,
					u64 address)
{
	size_t low = 0;

	while (count) {
		size_t half = count / 2;
		bool is_below =
			*(const u64 *)((const u8 *)items + (low + half) * item_size) <= address;

		low += is_below ? count - half : 0;
		count = half;
	}
	return low;
}

#define vector_sort_by_address(vector) \
	address_array_sort((vector)->items, (vector)->count, sizeof(*(vector)->items))

// The last item whose address is at most `address`, or NULL.
#define vector_find_by_address(vector, address)                                       \
	({                                                                            \
		size_t rank_ = address_array_rank((vector)->items, (vector)->count,   \
						  sizeof(*(vector)->items), address); \
		rank_ ? &(vector)->items[rank_ - 1] : NULL;                           \
	})
