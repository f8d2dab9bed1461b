// SPDX-License-Identifier: GPL-2.0-or-later
// -D: when sampling is on, as time passes.
#pragma once

#include "base/container/vector.h"
#include "base/error.h"

#define SCHEDULE_NEVER UINT64_MAX

// A zeroed schedule has sampling on throughout.
struct schedule {
	bool starts_off;
	// When it is switched on, then off, and so on: ascending nanoseconds from the start.
	struct u64_list switches;
	// How many of those have come.
	size_t passed;
};

// An option_parser: MS, -1, or ranges such as 10-20,30-40.
struct error *schedule_parse(void *schedule, const char *value) MUST_CHECK;
void schedule_deinit(struct schedule *schedule);

// The time of the next switch, or SCHEDULE_NEVER.
u64 schedule_next(const struct schedule *schedule);
// Passes the next switch, and returns whether it is one that turns sampling on.
bool schedule_advance(struct schedule *schedule);
