// SPDX-License-Identifier: GPL-2.0-or-later
// Reads debugging information entries (DIEs), keeping only the attributes that place and name
// code. An entry's layout is given by its abbreviation.
#pragma once

#include "base/container/vector.h"
#include "binary/dwarf/form.h"

enum die_slot {
	// Where the attributes that are not wanted go.
	DIE_IGNORED,
	DIE_NAME,
	DIE_LINKAGE_NAME,
	// The abstract instance or the declaration that has the rest of the attributes.
	DIE_ORIGIN,
	DIE_LOW_PC,
	DIE_HIGH_PC,
	DIE_RANGES,
	DIE_CALL_FILE,
	DIE_CALL_LINE,
	DIE_LINE_PROGRAM,
	DIE_DIRECTORY,
	DIE_STRING_OFFSETS_BASE,
	DIE_ADDRESS_BASE,
	DIE_RANGE_LISTS_BASE,
	// Of a skeleton unit. The last two are those of GNU's extension to DWARF 4.
	DIE_SPLIT_NAME,
	DIE_SPLIT_ID,
	DIE_SPLIT_RANGES_BASE,
	DIE_SLOT_COUNT,
};

struct die {
	struct form_value values[DIE_SLOT_COUNT];
};

struct attribute_layout {
	// The value of a DW_FORM_implicit_const.
	s64 constant;
	u16 form;
	u8 slot;
	// As form_size() gives it.
	s8 size;
};

struct abbreviation {
	u64 code;
	u32 tag;
	bool has_children;
	// It has a low address or a list of ranges.
	bool has_code;
	// Of all the attributes, or FORM_SIZE_VARIES.
	s64 size;
	size_t first_attribute;
	size_t attribute_count;
};

struct abbreviation_table {
	struct dwarf_format format;
	// Sorted by code.
	VECTOR(struct abbreviation) abbreviations;
	VECTOR(struct attribute_layout) attributes;
};

void abbreviation_table_read(struct abbreviation_table *table, struct cursor *cursor,
			     const struct dwarf_format *format);
void abbreviation_table_deinit(struct abbreviation_table *table);

// Reads the code that begins an entry. NULL at the end of a list of children, and on an overrun.
const struct abbreviation *die_begin(const struct abbreviation_table *table, struct cursor *cursor);
// One of these two comes next.
void die_read(const struct abbreviation_table *table, const struct abbreviation *abbreviation,
	      struct cursor *cursor, struct die *die);
void die_skip(const struct abbreviation_table *table, const struct abbreviation *abbreviation,
	      struct cursor *cursor);
