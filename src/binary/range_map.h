// SPDX-License-Identifier: GPL-2.0-or-later
// Maps addresses to values, given ranges that may overlap: the greatest value wins. Add ranges,
// finish, then find. A zeroed map is empty.
#pragma once

#include "base/container/vector.h"

#define RANGE_MAP_ABSENT UINT32_MAX

struct valued_range {
	u64 start;
	// Exclusive.
	u64 end;
	u32 value;
};

struct range_map {
	// Sorted and disjoint once the map is finished.
	VECTOR_OF(struct valued_range);
};

// Ignores an empty range.
void range_map_add(struct range_map *map, u64 start, u64 end, u32 value);
void range_map_finish(struct range_map *map);
// The value at `address`, or RANGE_MAP_ABSENT.
u32 range_map_find(const struct range_map *map, u64 address);
void range_map_deinit(struct range_map *map);
