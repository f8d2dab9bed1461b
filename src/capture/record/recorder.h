// SPDX-License-Identifier: GPL-2.0-or-later
// Records: opens the events, starts the workload, and moves records from the rings to the file
// until the target ends or a signal says to stop.
#pragma once

#include "capture/record/sink.h"
#include "capture/record/switches.h"
#include "kernel/event/configure.h"

struct recorder_settings {
	struct event_list events;
	struct target target;
	struct sampling_options sampling;
	struct attr_switches switches;
	// As destination_open() takes it.
	const char *output;
	// 0 lets the recorder choose.
	size_t ring_pages;
	bool no_build_ids;
	// No warnings.
	bool quiet;
	// No words if there is none.
	struct arguments workload;
	struct arguments command_line;
};

struct recorder_result {
	const char *output_name;
	struct record_totals totals;
	u64 bytes;
	u64 wakeups;
	// The workload's, or else as a shell gives it for the signal that stopped the recording.
	int exit_status;
};

// The caller still has to free the settings' events and target.
struct error *recorder_run(struct recorder_settings *settings, struct recorder_result *result)
	MUST_CHECK;
