// SPDX-License-Identifier: GPL-2.0-or-later
// The linker's fingerprint of a binary.
#pragma once

#include "base/text.h"

#define BUILD_ID_MAX_SIZE 20

struct build_id {
	u8 bytes[BUILD_ID_MAX_SIZE];
	// Zero if there is none.
	u8 size;
};

// Keeps the first BUILD_ID_MAX_SIZE bytes, as perf.data does.
static inline struct build_id build_id_from_bytes(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, (size_t)BUILD_ID_MAX_SIZE) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

// Sizes are not compared, because older recorders padded short ids with zeroes.
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

static inline void build_id_format(const struct build_id *id, struct text *out)
{
	for (size_t i = 0; i < id->size; i++)
		text_append_hex_digits(out, id->bytes[i], 2);
}

// A string that can be returned by value: build_id_digits(&id).string.
struct build_id_digits {
	char string[2 * BUILD_ID_MAX_SIZE + 1];
};

struct build_id_digits build_id_digits(const struct build_id *id);
// Takes hexadecimal digits for 2 to BUILD_ID_MAX_SIZE bytes, and nothing else.
bool build_id_parse(const char *digits, struct build_id *id);
