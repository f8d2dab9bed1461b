// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dwarf/ranges.h"

#include "binary/address_array.h"

struct collector {
	const struct dwarf_unit *unit;
	struct range_map *map;
	u32 value;
	// What the offsets in a list are from.
	u64 base;
};

static void collect(const struct collector *collector, u64 start, u64 end)
{
	if (!dwarf_is_discarded(&collector->unit->format, start))
		range_map_add(collector->map, start, end, collector->value);
}

// Up to DWARF 4. False at the end of the list.
static bool read_pair(struct collector *collector, struct cursor *list)
{
	u8 size = collector->unit->format.address_size;
	u64 start = cursor_unsigned(list, size), end = cursor_unsigned(list, size);

	if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
		collector->base = end;
	else
		collect(collector, collector->base + start, collector->base + end);
	return start || end;
}

static u64 read_address(const struct collector *collector, struct cursor *list, bool is_indexed)
{
	const struct dwarf_unit *unit = collector->unit;

	return dwarf_unit_address(
		unit, form_read(list, is_indexed ? DW_FORM_addrx : DW_FORM_addr, &unit->format));
}

// DWARF 5. False at the end of the list.
static bool read_list_entry(struct collector *collector, struct cursor *list)
{
	u8 kind = cursor_u8(list);
	u64 start;

	switch (kind) {
	case DW_RLE_base_address:
	case DW_RLE_base_addressx:
		collector->base = read_address(collector, list, kind == DW_RLE_base_addressx);
		return true;
	case DW_RLE_offset_pair:
		start = collector->base + dwarf_uleb(list);
		collect(collector, start, collector->base + dwarf_uleb(list));
		return true;
	case DW_RLE_start_end:
	case DW_RLE_startx_endx:
		start = read_address(collector, list, kind == DW_RLE_startx_endx);
		collect(collector, start,
			read_address(collector, list, kind == DW_RLE_startx_endx));
		return true;
	case DW_RLE_start_length:
	case DW_RLE_startx_length:
		start = read_address(collector, list, kind == DW_RLE_startx_length);
		collect(collector, start, start + dwarf_uleb(list));
		return true;
	case DW_RLE_end_of_list:
		return false;
	default:
		cursor_fail(list);
		return false;
	}
}

// In a split unit, lists of pairs stay with the skeleton, because they hold addresses.
static struct cursor open_list(const struct dwarf_unit *unit, struct form_value value)
{
	const struct dwarf_unit *skeleton = unit->skeleton;
	u64 offset = value.number;

	if (unit->format.version < 5) {
		offset += skeleton ? skeleton->root->values[DIE_SPLIT_RANGES_BASE].number : 0;
		return dwarf_file_cursor(dwarf_unit_linked_part(unit)->file, DWARF_RANGES, offset);
	}
	if (value.form == DW_FORM_rnglistx) {
		u64 table = dwarf_unit_table_base(unit, DWARF_RNGLISTS);

		offset = table + dwarf_unit_table_item(unit, DWARF_RNGLISTS, table, value.number);
	}
	return dwarf_file_cursor(unit->file, DWARF_RNGLISTS, offset);
}

static void collect_list(struct collector *collector, struct form_value value)
{
	const struct dwarf_unit *unit = collector->unit, *linked = dwarf_unit_linked_part(unit);
	bool has_pairs = unit->format.version < 5;
	struct dwarf_file *file = has_pairs ? linked->file : unit->file;
	struct cursor list = open_list(unit, value);

	collector->base = dwarf_unit_address(linked, linked->root->values[DIE_LOW_PC]);
	while (dwarf_file_spend(file, 1) &&
	       (has_pairs ? read_pair(collector, &list) : read_list_entry(collector, &list)))
		continue;
	if (list.overrun || !file->list_budget)
		dwarf_file_note_damage(file, has_pairs ? DWARF_RANGES : DWARF_RNGLISTS);
}

bool dwarf_ranges_add(const struct dwarf_unit *unit, const struct die *die, struct range_map *map,
		      u32 value)
{
	struct collector collector = { .unit = unit, .map = map, .value = value };
	size_t before = map->count;

	if (die->values[DIE_RANGES].form) {
		collect_list(&collector, die->values[DIE_RANGES]);
	} else {
		struct form_value high = die->values[DIE_HIGH_PC];
		u64 low = dwarf_unit_address(unit, die->values[DIE_LOW_PC]);

		// The high end is either an address or a length.
		collect(&collector, low, dwarf_unit_address(unit, high) ?: low + high.number);
	}
	return map->count > before;
}

// A function that several units define is described in each. The linker kept the first.
static u32 unit_value(const struct dwarf_file *file, const struct dwarf_unit *unit)
{
	return vector_last(&file->units) - unit;
}

// Reads one unit's part of .debug_aranges, and returns the unit, or NULL.
static const struct dwarf_unit *read_listed_ranges(struct dwarf_file *file, struct cursor *section,
						   struct range_map *map)
{
	const u8 *start = section->position;
	u8 offset_size;
	struct cursor list = dwarf_next_record(section, &offset_size);

	cursor_u16(&list); // version
	u64 offset = cursor_unsigned(&list, offset_size);
	const struct dwarf_unit *unit = vector_find_by_address(&file->units, offset);

	cursor_take(&list, 2); // address_size, segment_selector_size
	if (list.overrun || !unit || unit->offset != offset)
		return NULL;
	struct collector collector = { .unit = unit, .map = map, .value = unit_value(file, unit) };
	size_t size = unit->format.address_size, header_size = list.position - start;

	cursor_take(&list, ALIGN_UP(header_size, 2 * size) - header_size);
	while (cursor_remaining(&list)) {
		u64 address = cursor_unsigned(&list, size);

		collect(&collector, address, address + cursor_unsigned(&list, size));
	}
	return unit;
}

void dwarf_ranges_of_units(struct dwarf_file *file, struct range_map *map)
{
	struct cursor section = dwarf_file_cursor(file, DWARF_ARANGES, 0);
	AUTO_FREE bool *is_listed = xcalloc(file->units.count + 1, sizeof(bool));

	while (cursor_remaining(&section)) {
		const struct dwarf_unit *unit = read_listed_ranges(file, &section, map);

		if (unit)
			is_listed[unit - file->units.items] = true;
	}
	// clang lists nothing there, and a program may mix its units with gcc's.
	vector_for_each(unit, &file->units) {
		if (is_listed[unit - file->units.items])
			continue;
		dwarf_unit_open(unit);
		dwarf_ranges_add(unit, unit->root, map, unit_value(file, unit));
	}
	range_map_finish(map);
	vector_for_each(range, map)
		range->value = file->units.count - 1 - range->value;
}
