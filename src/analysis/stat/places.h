// SPDX-License-Identifier: GPL-2.0-or-later
// The places by which counters are added up: CPUs, cores, dies, sockets, nodes or threads.
#pragma once

#include "base/container/map.h"
#include "perfdata/features.h"
#include "perfdata/stat/counts.h"

// Its name is its stem and then its number: "CPU" 3, "S0-D0-C" 1, "sleep-" 4711.
struct place_name {
	char *stem;
	s32 number;
	// Places are listed in ascending order of this.
	u64 rank;
};

// Set the first two members, and leave the rest zeroed.
struct places {
	enum aggregation aggregation;
	// The topology. Needed only for cores, dies, sockets and nodes.
	const struct recording_info *info;

	VECTOR(struct place_name) names;
	struct map by_rank;
	struct map node_by_cpu;
};

static inline bool aggregation_needs_topology(enum aggregation aggregation)
{
	return aggregation_needs_cpus(aggregation) && aggregation != AGGREGATE_BY_CPU;
}

// Gives the position in `names` of a counter's place, which is added if it is new.
struct error *places_locate(struct places *places, const struct counts *counts,
			    const struct counter *counter, u32 *position) MUST_CHECK;
void places_deinit(struct places *places);
