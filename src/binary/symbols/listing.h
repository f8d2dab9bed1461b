// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the lines and fields of symbol listings: kallsyms and JIT maps.
#pragma once

#include "base/cursor.h"

static inline bool listing_is_blank(u8 character)
{
	return character == ' ' || character == '\t' || character == '\r';
}

static inline void listing_skip_blanks(struct cursor *line)
{
	while (cursor_remaining(line) && listing_is_blank(*line->position))
		line->position++;
}

// Steps over a line and returns it without the blanks at either end.
static inline struct cursor listing_next_line(struct cursor *text)
{
	const u8 *newline = memchr(text->position, '\n', cursor_remaining(text));
	struct cursor line = { .position = text->position, .end = newline ?: text->end };

	text->position = newline ? newline + 1 : text->end;
	while (cursor_remaining(&line) && listing_is_blank(line.end[-1]))
		line.end--;
	listing_skip_blanks(&line);
	return line;
}

// Reads a hexadecimal number, with or without "0x", and the blanks that must follow it.
static inline u64 listing_hex_field(struct cursor *line)
{
	const u8 *position = line->position;
	u64 value = 0;

	if (cursor_remaining(line) > 2 && position[0] == '0' && (position[1] | 0x20) == 'x')
		position += 2;
	for (; position < line->end; position++) {
		u8 character = *position;

		// Digits and letters alternate unpredictably, so nothing branches on which it is.
		if (((u8)(character - '0') > 9) & ((u8)((character | 0x20) - 'a') > 5))
			break;
		value = value << 4 | ((character & 0xf) + (character >> 6) * 9);
	}
	if (position == line->end || !listing_is_blank(*position))
		cursor_fail(line);
	else
		line->position = position;
	listing_skip_blanks(line);
	return value;
}
