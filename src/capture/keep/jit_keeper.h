// SPDX-License-Identifier: GPL-2.0-or-later
// Holds the map and the jitdump file of each process that generates code, in whatever namespace
// they are, and copies them into the build-id cache when it ends. For one thread at a time.
#pragma once

#include "binary/jit/jit_entry.h"
#include "capture/keep/sighting.h"

// Set the first four members, and zero the rest.
struct jit_keeper {
	const char *root;
	u64 fingerprint;
	// Of the event that reports mappings.
	const struct perf_event_attr *attr;
	// In nanoseconds since 1970.
	s64 started_at;
	// The first failure.
	struct error *error;

	// From a pid to the time of its latest birth, and to its struct jit_process.
	struct map births;
	struct map processes;
	// The set of pids that have had one.
	struct map used_pids;
	struct jit_clock clock;
};

void jit_keeper_take(struct jit_keeper *keeper, const struct task_sighting *sighting);
// Looks for maps that have appeared, and keeps up with the clocks.
void jit_keeper_work(struct jit_keeper *keeper);
// Stores the files of the processes that are left. `sampled` is the set of pids that have samples.
void jit_keeper_finish(struct jit_keeper *keeper, const struct map *sampled);
void jit_keeper_deinit(struct jit_keeper *keeper);
