// SPDX-License-Identifier: GPL-2.0-or-later
// The functions of one unit and the calls that were inlined into them, by address.
#pragma once

#include "binary/dwarf/dwarf_file.h"
#include "binary/range_map.h"

#define SCOPE_NONE RANGE_MAP_ABSENT

struct scope {
	// Of its entry, from the start of the unit.
	u32 offset;
	// The scope that it was inlined into, which has a lower index, or SCOPE_NONE.
	u32 caller;
	u32 call_file;
	u32 call_line;
	// Left NULL, for whoever first needs the name to fill.
	const char *function;
};

// A zeroed index is empty.
struct scope_index {
	VECTOR(struct scope) scopes;
	// Gives the innermost.
	struct range_map scope_by_address;
};

// One pass over the unit's entries.
void scope_index_read(struct scope_index *index, const struct dwarf_unit *unit);
// The linkage name of a scope's function, or else its plain name, or else NULL.
const char *scope_function_name(const struct scope *scope, const struct dwarf_unit *unit);
void scope_index_deinit(struct scope_index *index);
