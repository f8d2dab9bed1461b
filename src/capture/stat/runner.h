// SPDX-License-Identifier: GPL-2.0-or-later
// Carries out a plan: runs the workload as often as it says, and reads the counters on time.
#pragma once

#include "capture/stat/counters.h"
#include "capture/stat/plan.h"

struct stat_run {
	struct counts counts;
	// User and system time are known if the workload is the target, and has ended.
	bool has_cpu_times;
	struct tool_times times;
};

// Is told how each run goes. An error from it ends the measurement.
struct stat_observer {
	void *context;
	// The counters are open, and the workload has yet to start.
	struct error *(*prepare)(void *context, const struct counts *counts);
	// With -I, after each interval; the last of them may be short.
	struct error *(*interval)(void *context, const struct counts *counts);
	struct error *(*finish)(void *context, const struct stat_run *run);
};

// `last` starts zeroed and becomes the latest finished run, whose counts the caller frees even
// after an error. `status` becomes the workload's exit status, or 128 plus the signal that stopped
// the counting.
struct error *stat_plan_run(struct stat_plan *plan, const struct stat_observer *observer,
			    struct stat_run *last, int *status) MUST_CHECK;
