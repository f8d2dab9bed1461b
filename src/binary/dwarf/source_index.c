// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dwarf/source_index.h"

#include "binary/dwarf/line_table.h"
#include "binary/dwarf/ranges.h"
#include "binary/dwarf/scope_index.h"
#include "binary/dwarf/split.h"
#include "binary/symbols/demangle.h"

struct indexed_unit {
	const struct dwarf_unit *unit;
	struct line_table lines;
	struct scope_index scopes;
};

struct source_index {
	struct dwarf_file file;
	struct dwarf_file common;
	struct split_files split;
	struct dwarf_fault fault;
	bool demangle;
	struct range_map unit_by_address;
	// From a unit's number to its `struct indexed_unit`.
	struct map indexed_units;
	// From the address of a linkage name to its demangled form.
	struct map demangled_names;
	// From an address to its `struct source_frames`.
	struct map answers;
	struct arena storage;
};

struct source_index *source_index_create(const struct source_origin *origin, bool demangle)
{
	struct source_index *index = xcalloc(1, sizeof(*index));

	index->demangle = demangle;
	index->split = (struct split_files){ .search = origin->search, .binary = origin->binary };
	index->file = (struct dwarf_file){ .elf = origin->file, .fault = &index->fault };
	if (origin->common) {
		index->common =
			(struct dwarf_file){ .elf = origin->common, .fault = &index->fault };
		index->file.common = &index->common;
		dwarf_file_read_units(&index->common);
	}
	dwarf_file_read_units(&index->file);
	dwarf_ranges_of_units(&index->file, &index->unit_by_address);
	return index;
}

void source_index_destroy(struct source_index *index)
{
	if (!index)
		return;
	map_for_each(entry, &index->indexed_units) {
		struct indexed_unit *indexed = entry->pointer;

		line_table_deinit(&indexed->lines);
		scope_index_deinit(&indexed->scopes);
	}
	map_deinit(&index->indexed_units);
	map_deinit(&index->demangled_names);
	map_deinit(&index->answers);
	range_map_deinit(&index->unit_by_address);
	dwarf_file_deinit(&index->file);
	dwarf_file_deinit(&index->common);
	split_files_deinit(&index->split);
	free(index->fault.cause);
	arena_deinit(&index->storage);
	free(index);
}

static struct indexed_unit *find_unit(struct source_index *index, u64 address)
{
	u32 number = range_map_find(&index->unit_by_address, address);

	if (number == RANGE_MAP_ABSENT)
		return NULL;
	struct map_entry *entry = map_claim(&index->indexed_units, number);

	if (entry->pointer)
		return entry->pointer;
	struct indexed_unit *indexed = arena_new(&index->storage, struct indexed_unit);
	struct dwarf_unit *unit = &index->file.units.items[number];

	dwarf_unit_open(unit);
	indexed->unit = split_files_complete(&index->split, unit);
	line_table_read(&indexed->lines, unit);
	scope_index_read(&indexed->scopes, indexed->unit);
	return entry->pointer = indexed;
}

static const char *shown_name(struct source_index *index, const char *name)
{
	if (!name || !index->demangle)
		return name;
	struct map_entry *entry = map_claim(&index->demangled_names, (uintptr_t)name);

	if (!entry->pointer) {
		AUTO_TEXT demangled = { 0 };

		demangle_append(&demangled, name);
		entry->pointer = arena_copy(&index->storage, demangled.data, demangled.size);
	}
	return entry->pointer;
}

static struct source_frames describe(struct source_index *index, struct indexed_unit *indexed,
				     u64 address)
{
	const struct line_row *row = line_table_find(&indexed->lines, address);
	struct scope *scopes = indexed->scopes.scopes.items;
	u32 innermost = range_map_find(&indexed->scopes.scope_by_address, address);
	size_t count = 0;

	for (u32 i = innermost; i != SCOPE_NONE; i = scopes[i].caller)
		count++;
	// Assembly code has lines but no functions.
	if (!count && !row)
		return (struct source_frames){ 0 };
	count = count ?: 1;
	struct source_frame *frames = arena_alloc(&index->storage, count * sizeof(*frames));
	struct source_frame *frame = frames;

	if (row) {
		frame->file = line_table_path(&indexed->lines, row->file);
		frame->file_md5 = line_table_md5(&indexed->lines, row->file);
		frame->line = row->line;
	}
	for (u32 i = innermost; i != SCOPE_NONE; i = scopes[i].caller) {
		struct scope *scope = &scopes[i];

		if (!scope->function)
			scope->function =
				shown_name(index, scope_function_name(scope, indexed->unit));
		frame->function = scope->function;
		// An inlined call records where its caller had got to.
		if (scope->caller != SCOPE_NONE)
			*++frame = (struct source_frame){
				.file = line_table_path(&indexed->lines, scope->call_file),
				.file_md5 = line_table_md5(&indexed->lines, scope->call_file),
				.line = scope->call_line,
			};
	}
	return (struct source_frames){ frames, count };
}

struct source_frames source_index_find(struct source_index *index, u64 address)
{
	struct source_frames *answer = map_get_pointer(&index->answers, address);

	if (answer)
		return *answer;
	struct indexed_unit *indexed = find_unit(index, address);

	if (!indexed)
		return (struct source_frames){ 0 };
	answer = arena_new(&index->storage, struct source_frames);
	*answer = describe(index, indexed, address);
	map_claim(&index->answers, address)->pointer = answer;
	return *answer;
}

struct module_condition source_index_condition(const struct source_index *index)
{
	return (struct module_condition){ index->fault.state, index->fault.cause };
}
