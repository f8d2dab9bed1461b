// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a list of open events as counts.
#pragma once

#include "base/container/map.h"
#include "kernel/event/event.h"
#include "kernel/target.h"
#include "perfdata/stat/counts.h"

// What the tool events count, in nanoseconds.
struct tool_times {
	u64 elapsed;
	u64 user;
	u64 system;
};

struct counters {
	struct counts counts;
	const struct event_list *events;
	// For each counter; NULL for a tool event's.
	VECTOR(const struct event_descriptor *) descriptors;
	// From the id of a group's member to its counter.
	struct map by_id;
	struct u64_list buffer;
};

// The events must stay open for as long as the counters are read. User and system time are
// supported only if there is a workload.
void counters_init(struct counters *counters, const struct event_list *events,
		   const struct target *target, bool has_workload);
void counters_read(struct counters *counters, const struct tool_times *times);
void counters_deinit(struct counters *counters);
