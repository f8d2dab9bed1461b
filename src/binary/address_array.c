// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/address_array.h"

#define DIGIT_BITS 8
#define DIGIT_VALUES (1 << DIGIT_BITS)

// One pass of a radix sort. Items are `stride` words long.
static void distribute(const u64 *from, u64 *to, size_t count, size_t stride, unsigned shift)
{
	size_t places[DIGIT_VALUES] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(from[i * stride] >> shift) % DIGIT_VALUES]++;
	for (size_t digit = 0, total = 0; digit < DIGIT_VALUES; digit++) {
		size_t here = places[digit];

		places[digit] = total;
		total += here;
	}
	for (size_t i = 0; i < count; i++, from += stride)
		memcpy(&to[places[(*from >> shift) % DIGIT_VALUES]++ * stride], from,
		       stride * sizeof(u64));
}

void address_array_sort(void *items, size_t count, size_t item_size)
{
	size_t stride = item_size / sizeof(u64);
	u64 *current = items, varying_bits = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying_bits |= current[i * stride] ^ current[0];
		is_sorted &= current[(i - 1) * stride] <= current[i * stride];
	}
	if (is_sorted)
		return;
	AUTO_FREE u64 *scratch = xreallocarray(NULL, count, item_size);

	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if (!((varying_bits >> shift) % DIGIT_VALUES))
			continue;
		u64 *other = current == items ? scratch : items;

		distribute(current, other, count, stride, shift);
		current = other;
	}
	if (current != items)
		memcpy(items, current, count * item_size);
}
