// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dwarf/die.h"

#include "binary/address_array.h"

static enum die_slot slot_for(u64 attribute)
{
	switch (attribute) {
	case DW_AT_name:
		return DIE_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return DIE_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return DIE_ORIGIN;
	case DW_AT_low_pc:
		return DIE_LOW_PC;
	case DW_AT_high_pc:
		return DIE_HIGH_PC;
	case DW_AT_ranges:
		return DIE_RANGES;
	case DW_AT_call_file:
		return DIE_CALL_FILE;
	case DW_AT_call_line:
		return DIE_CALL_LINE;
	case DW_AT_stmt_list:
		return DIE_LINE_PROGRAM;
	case DW_AT_comp_dir:
		return DIE_DIRECTORY;
	case DW_AT_str_offsets_base:
		return DIE_STRING_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return DIE_ADDRESS_BASE;
	case DW_AT_rnglists_base:
		return DIE_RANGE_LISTS_BASE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return DIE_SPLIT_NAME;
	case DW_AT_GNU_dwo_id:
		return DIE_SPLIT_ID;
	case DW_AT_GNU_ranges_base:
		return DIE_SPLIT_RANGES_BASE;
	default:
		return DIE_IGNORED;
	}
}

static void read_layouts(struct abbreviation_table *table, struct abbreviation *abbreviation,
			 struct cursor *cursor)
{
	abbreviation->first_attribute = table->attributes.count;
	for (;; abbreviation->attribute_count++) {
		u64 attribute = dwarf_uleb(cursor);
		struct attribute_layout layout = { .form = dwarf_uleb(cursor),
						   .slot = slot_for(attribute) };

		if (!attribute)
			return;
		if (layout.form == DW_FORM_implicit_const)
			layout.constant = cursor_sleb128(cursor);
		layout.size = form_size(layout.form, &table->format);
		vector_push(&table->attributes, layout);
		abbreviation->has_code |= layout.slot == DIE_LOW_PC || layout.slot == DIE_RANGES;
		if (layout.size == FORM_SIZE_VARIES || abbreviation->size == FORM_SIZE_VARIES)
			abbreviation->size = FORM_SIZE_VARIES;
		else
			abbreviation->size += layout.size;
	}
}

void abbreviation_table_read(struct abbreviation_table *table, struct cursor *cursor,
			     const struct dwarf_format *format)
{
	*table = (struct abbreviation_table){ .format = *format };
	for (u64 code; (code = dwarf_uleb(cursor));) {
		struct abbreviation abbreviation = { .code = code, .tag = dwarf_uleb(cursor) };

		abbreviation.has_children = cursor_u8(cursor);
		read_layouts(table, &abbreviation, cursor);
		vector_push(&table->abbreviations, abbreviation);
	}
	vector_sort_by_address(&table->abbreviations);
}

void abbreviation_table_deinit(struct abbreviation_table *table)
{
	vector_deinit(&table->abbreviations);
	vector_deinit(&table->attributes);
}

const struct abbreviation *die_begin(const struct abbreviation_table *table, struct cursor *cursor)
{
	u64 code = dwarf_uleb(cursor);

	if (!code)
		return NULL;
	// Compilers number them 1, 2, 3, ...
	if (likely(code <= table->abbreviations.count &&
		   table->abbreviations.items[code - 1].code == code))
		return &table->abbreviations.items[code - 1];
	const struct abbreviation *found = vector_find_by_address(&table->abbreviations, code);

	if (found && found->code == code)
		return found;
	cursor_fail(cursor);
	return NULL;
}

void die_read(const struct abbreviation_table *table, const struct abbreviation *abbreviation,
	      struct cursor *cursor, struct die *die)
{
	*die = (struct die){ 0 };
	for (size_t i = 0; i < abbreviation->attribute_count; i++) {
		const struct attribute_layout *layout =
			&table->attributes.items[abbreviation->first_attribute + i];

		die->values[layout->slot] = form_read(cursor, layout->form, &table->format);
		if (layout->form == DW_FORM_implicit_const)
			die->values[layout->slot].number = layout->constant;
	}
}

void die_skip(const struct abbreviation_table *table, const struct abbreviation *abbreviation,
	      struct cursor *cursor)
{
	if (abbreviation->size != FORM_SIZE_VARIES) {
		cursor_take(cursor, abbreviation->size);
		return;
	}
	for (size_t i = 0; i < abbreviation->attribute_count; i++) {
		const struct attribute_layout *layout =
			&table->attributes.items[abbreviation->first_attribute + i];

		if (layout->size == FORM_SIZE_VARIES)
			form_read(cursor, layout->form, &table->format);
		else
			cursor_take(cursor, layout->size);
	}
}
