// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/tracefmt/integer_type.h"

#include <string.h>

enum { LONG_SIZED = 0xff };

static const struct type_word {
	const char *word;
	struct integer_type type;
} type_words[] = {
	{ "char", { 1, true } },
	{ "short", { 2, true } },
	{ "int", { 4, true } },
	{ "long", { LONG_SIZED, true } },
	{ "signed", { 4, true } },
	{ "unsigned", { 4, false } },
	{ "bool", { 1, false } },
	{ "pid_t", { 4, true } },
	{ "size_t", { LONG_SIZED, false } },
	{ "ssize_t", { LONG_SIZED, true } },
	{ "loff_t", { 8, true } },
	{ "dev_t", { 4, false } },
	{ "u8", { 1, false } },
	{ "s8", { 1, true } },
	{ "u16", { 2, false } },
	{ "s16", { 2, true } },
	{ "u32", { 4, false } },
	{ "s32", { 4, true } },
	{ "u64", { 8, false } },
	{ "s64", { 8, true } },
	{ "uint8_t", { 1, false } },
	{ "int8_t", { 1, true } },
	{ "uint16_t", { 2, false } },
	{ "int16_t", { 2, true } },
	{ "uint32_t", { 4, false } },
	{ "int32_t", { 4, true } },
	{ "uint64_t", { 8, false } },
	{ "int64_t", { 8, true } },
};

static const struct type_word *find_word(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(type_words); i++)
		if (!strncmp(type_words[i].word, word, length) && !type_words[i].word[length])
			return &type_words[i];
	return NULL;
}

struct integer_type integer_type_parse(const char *spelling, u8 long_size)
{
	bool is_unsigned = false;
	u8 size = 0;

	for (size_t length;; spelling += length) {
		// Skipping underscores makes "__u32" read as "u32".
		spelling += strspn(spelling, " _");
		length = strcspn(spelling, " [*");
		if (!length)
			break;
		const struct type_word *known = find_word(spelling, length);

		if (!known)
			continue;
		is_unsigned |= !known->type.is_signed;
		if (size == LONG_SIZED && known->type.size == LONG_SIZED)
			size = 8;
		else if (!size || size == TYPE_INT.size)
			size = known->type.size;
	}
	return (struct integer_type){ size == LONG_SIZED ? long_size : size, size && !is_unsigned };
}

static struct integer_type promote(struct integer_type type)
{
	return type.size < TYPE_INT.size ? TYPE_INT : type;
}

struct integer_type integer_type_common(struct integer_type a, struct integer_type b)
{
	a = promote(a);
	b = promote(b);
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return a.is_signed ? b : a;
}
