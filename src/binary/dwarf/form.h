// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the values of attributes, each of which is encoded in one of DWARF's forms.
#pragma once

#include "binary/dwarf/encoding.h"

// What a unit's header says about the encoding of its contents.
struct dwarf_format {
	u16 version;
	u8 offset_size;
	u8 address_size;
};

// As stored: an index or an offset has yet to be followed.
struct form_value {
	// Zero if the attribute is absent.
	u16 form;
	union {
		u64 number;
		// Of DW_FORM_string.
		const char *string;
	};
};

#define FORM_SIZE_VARIES (-1)

// In bytes, or FORM_SIZE_VARIES.
int form_size(u64 form, const struct dwarf_format *format);
// Steps over a block without reading it. An unknown form is an overrun.
struct form_value form_read(struct cursor *cursor, u64 form, const struct dwarf_format *format);
