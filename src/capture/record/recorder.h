// SPDX-License-Identifier: GPL-2.0-or-later
// Records: opens the events, starts the workload, and moves records from the rings to the file
// until the target ends or a signal says to stop.
#pragma once

#include "capture/record/settings.h"
#include "capture/record/sink.h"

struct recorder_result {
	const char *output_name;
	struct record_totals totals;
	bool has_reached_size_limit;
	// The workload's, or else as a shell gives it for the signal that stopped the recording.
	int exit_status;
};

// `settings` must have had recorder_settings_complete().
struct error *recorder_run(struct recorder_settings *settings, struct recorder_result *result)
	MUST_CHECK;
