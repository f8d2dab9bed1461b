// SPDX-License-Identifier: GPL-2.0-or-later
// The perf-PID.map file in which a JIT compiler lists its code: "START SIZE NAME" on each line.
#pragma once

#include "base/container/arena.h"
#include "binary/module.h"
#include "binary/range_map.h"

// A zeroed map is empty.
struct perf_map {
	VECTOR(struct symbol) symbols;
	struct range_map ranges;
	struct arena names;
};

// Lines of any other form are ignored.
void perf_map_parse(struct perf_map *map, struct bytes text);
struct error *perf_map_read(struct perf_map *map, const char *path) MUST_CHECK;
// Where entries overlap the latest wins, because the memory was reused. NULL if there is none.
const struct symbol *perf_map_find(const struct perf_map *map, u64 address);
void perf_map_deinit(struct perf_map *map);
