// SPDX-License-Identifier: GPL-2.0-or-later
// The command that is measured. It is forked first and held back, so that events can be opened on
// it before it executes.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"

// Set `stdout_to_stderr` or nothing, then call workload_fork().
struct workload {
	// For when perch's own standard output carries data.
	bool stdout_to_stderr;

	const char *name;
	// 0 before it is forked and after it is reaped.
	pid_t pid;
	int channel;
	// Valid once it is reaped.
	int wait_status;
	struct rusage usage;
};

// `words` ends with NULL. The child starts with no signal blocked.
struct error *workload_fork(struct workload *workload, char *const *words) MUST_CHECK;
// Lets it execute, and returns when it has. If it could not, it is reaped and the error says why.
struct error *workload_release(struct workload *workload) MUST_CHECK;
// Reaps it if it has ended, without waiting.
bool workload_has_ended(struct workload *workload);
// Does nothing unless it is forked and not yet reaped. One that was never released just ends.
void workload_signal(struct workload *workload, int signal);
// Sends `signal` unless that is 0, then waits for it to end. Also disposes of one that was never
// released, and does nothing to one that was reaped or never forked.
void workload_finish(struct workload *workload, int signal);
// As a shell gives it: the exit code, or 128 plus the signal that ended it.
int workload_exit_status(const struct workload *workload);
// In nanoseconds, with the children that it has waited for. Only to a clock tick while it runs.
void workload_cpu_times(const struct workload *workload, u64 *user, u64 *system);
// Says on standard error which signal ended it, if one did.
void workload_report_signal(const struct workload *workload);
