// SPDX-License-Identifier: GPL-2.0-or-later
// Estimates how many samples the kernel withheld by throttling events.
#pragma once

#include "base/container/map.h"
#include "perfdata/record.h"

#define THROTTLING_FIX "Sample less often, or raise kernel.perf_event_max_sample_rate."

// A zeroed one has seen none.
struct throttling {
	u64 pause_count;
	// Of the events whose rate is known.
	double missed_samples;
	// From a stream's id to the time at which it was paused.
	struct map paused_at;
};

// Takes a PERF_RECORD_THROTTLE or PERF_RECORD_UNTHROTTLE.
struct error *throttling_apply(struct throttling *throttling, const struct record *record)
	MUST_CHECK;
void throttling_deinit(struct throttling *throttling);
