// SPDX-License-Identifier: GPL-2.0-or-later
// The addresses that an entry's code has.
#pragma once

#include "binary/dwarf/dwarf_file.h"
#include "binary/range_map.h"

// Adds each range of `die` to `map`, with `value`. False if it has none.
bool dwarf_ranges_add(const struct dwarf_unit *unit, const struct die *die, struct range_map *map,
		      u32 value);
// Fills `map` with the ranges of all units, each with the unit's index.
void dwarf_ranges_of_units(struct dwarf_file *file, struct range_map *map);
