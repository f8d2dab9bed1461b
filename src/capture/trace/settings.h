// SPDX-License-Identifier: GPL-2.0-or-later
// What is to be traced.
#pragma once

#include "capture/record/settings.h"
#include "kernel/syscall/selection.h"

enum fault_kind { FAULT_MAJOR = 1, FAULT_MINOR = 2 };

struct trace_settings {
	// The target, the workload, the stacks and the rings; and the events that are not calls.
	struct recorder_settings capture;

	bool traces_calls;
	struct syscall_selection selection;
	// Bits of enum fault_kind.
	u32 faults;
	bool counts_run_time;
	// Processes or threads.
	struct u32_list excluded;
	// For the calls, and for every event that has none of its own. May be NULL.
	const char *cgroup;

	u32 string_size;
	bool needs_arguments;
	// No single call will be looked at, so the kernel may as well sum them.
	bool needs_only_sums;
	bool keeps_kernel_frames;
	bool avoids_bpf;
	bool is_verbose;
};
