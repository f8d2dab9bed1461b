// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/cursor.h"

u64 cursor_unsigned(struct cursor *cursor, size_t size)
{
	switch (size) {
	case 1:
		return cursor_u8(cursor);
	case 2:
		return cursor_u16(cursor);
	case 4:
		return cursor_u32(cursor);
	case 8:
		return cursor_u64(cursor);
	default:
		cursor_fail(cursor);
		return 0;
	}
}

static u64 read_leb128(struct cursor *cursor, bool is_signed)
{
	u64 value = 0, shift = 0;
	u8 byte;

	do {
		byte = cursor_u8(cursor);
		if (shift < 64)
			value |= (u64)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && shift < 64 && (byte & 0x40))
		value |= UINT64_MAX << shift;
	return value;
}

u64 cursor_uleb128(struct cursor *cursor)
{
	return read_leb128(cursor, false);
}

s64 cursor_sleb128(struct cursor *cursor)
{
	return (s64)read_leb128(cursor, true);
}

const char *cursor_string(struct cursor *cursor)
{
	size_t length = strnlen((const char *)cursor->position, cursor_remaining(cursor));

	return (const char *)cursor_take(cursor, length + 1) ?: "";
}
