// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dwarf/scope_index.h"

#include "binary/dwarf/ranges.h"

// An inlined call refers to an abstract instance, and that to a declaration; damage could loop.
#define MOST_REFERENCES 16

// Reads an entry with code, and returns the scope that its children are in.
static u32 add_scope(struct scope_index *index, const struct dwarf_unit *unit,
		     const struct abbreviation *abbreviation, struct cursor *cursor,
		     struct scope scope)
{
	struct die die;

	die_read(unit->abbreviations, abbreviation, cursor, &die);
	if (!dwarf_ranges_add(unit, &die, &index->scope_by_address, index->scopes.count))
		return scope.caller;
	scope.call_file = die.values[DIE_CALL_FILE].number;
	scope.call_line = die.values[DIE_CALL_LINE].number;
	vector_push(&index->scopes, scope);
	return index->scopes.count - 1;
}

// Steps over one entry's attributes, and returns the scope that its children are in.
static u32 visit(struct scope_index *index, const struct dwarf_unit *unit,
		 const struct abbreviation *abbreviation, struct cursor *cursor, struct scope scope)
{
	bool is_function = abbreviation->tag == DW_TAG_subprogram;
	// Calls in a discarded function have no caller, and addresses that belong to other code.
	bool is_call = abbreviation->tag == DW_TAG_inlined_subroutine && scope.caller != SCOPE_NONE;

	if (is_function)
		scope.caller = SCOPE_NONE;
	if ((is_function || is_call) && abbreviation->has_code)
		return add_scope(index, unit, abbreviation, cursor, scope);
	die_skip(unit->abbreviations, abbreviation, cursor);
	return scope.caller;
}

static bool is_padding(struct cursor rest)
{
	while (cursor_remaining(&rest))
		if (cursor_u8(&rest))
			return false;
	return true;
}

void scope_index_read(struct scope_index *index, const struct dwarf_unit *unit)
{
	const u8 *start = unit->file->sections[DWARF_INFO].data + unit->offset;
	// For each entry whose children are being read, the scope that they are in.
	struct u32_list open = { 0 };
	struct cursor cursor = unit->entries;

	vector_push(&open, SCOPE_NONE);
	while (open.count && cursor_remaining(&cursor)) {
		struct scope scope = { cursor.position - start, .caller = *vector_last(&open) };
		const struct abbreviation *abbreviation = die_begin(unit->abbreviations, &cursor);

		if (!abbreviation) {
			open.count--;
			continue;
		}
		u32 inner = visit(index, unit, abbreviation, &cursor, scope);

		if (abbreviation->has_children)
			vector_push(&open, inner);
	}
	vector_deinit(&open);
	// Entries can be misread for a long way before that shows, so none of them is kept.
	if (cursor.overrun || !is_padding(cursor)) {
		dwarf_file_note_damage(unit->file, DWARF_INFO);
		scope_index_deinit(index);
	}
	// Children come after their parents, so the greatest index at an address is the innermost.
	range_map_finish(&index->scope_by_address);
}

const char *scope_function_name(const struct scope *scope, const struct dwarf_unit *unit)
{
	struct form_value reference = { .form = DW_FORM_ref4, .number = scope->offset };
	const char *name = NULL;
	struct die die;

	for (int i = 0; i < MOST_REFERENCES && (unit = dwarf_unit_follow(unit, reference, &die));
	     i++) {
		const char *linkage_name = dwarf_unit_string(unit, die.values[DIE_LINKAGE_NAME]);

		if (linkage_name)
			return linkage_name;
		name = name ?: dwarf_unit_string(unit, die.values[DIE_NAME]);
		reference = die.values[DIE_ORIGIN];
	}
	return name;
}

void scope_index_deinit(struct scope_index *index)
{
	vector_deinit(&index->scopes);
	range_map_deinit(&index->scope_by_address);
}
