// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/build_id.h"

#include <stdio.h>
#include <stdlib.h>

struct build_id_digits build_id_digits(const struct build_id *id)
{
	struct build_id_digits digits = { 0 };

	for (size_t i = 0; i < id->size; i++)
		snprintf(&digits.string[2 * i], 3, "%02x", id->bytes[i]);
	return digits;
}

bool build_id_parse(const char *digits, struct build_id *id)
{
	size_t length = strlen(digits);

	if (length < 4 || length % 2 || length / 2 > BUILD_ID_MAX_SIZE ||
	    strspn(digits, "0123456789abcdefABCDEF") != length)
		return false;
	*id = (struct build_id){ .size = length / 2 };
	for (size_t i = 0; i < id->size; i++)
		id->bytes[i] =
			strtoul((char[]){ digits[2 * i], digits[2 * i + 1], '\0' }, NULL, 16);
	return true;
}
