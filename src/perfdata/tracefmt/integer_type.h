// SPDX-License-Identifier: GPL-2.0-or-later
// C's integer types, as tracepoint formats spell them.
#pragma once

#include "base/types.h"

struct integer_type {
	// In bytes. Zero for a typedef that only the kernel knows.
	u8 size;
	bool is_signed;
};

#define TYPE_INT ((struct integer_type){ 4, true })

// `spelling` is a sequence of words such as "const unsigned long", up to any '[' or '*'.
struct integer_type integer_type_parse(const char *spelling, u8 long_size);
// The type in which C does arithmetic on the two.
struct integer_type integer_type_common(struct integer_type a, struct integer_type b);

// Converts as C does. Values of every type are held in 64 bits, extended by their sign.
static inline u64 integer_convert(u64 value, struct integer_type type)
{
	unsigned unused_bits = (64 - 8 * type.size) % 64;

	value <<= unused_bits;
	return type.is_signed ? (u64)((s64)value >> unused_bits) : value >> unused_bits;
}

// Undoes the extension.
static inline u64 integer_bits(u64 value, struct integer_type type)
{
	return integer_convert(value, (struct integer_type){ .size = type.size });
}
