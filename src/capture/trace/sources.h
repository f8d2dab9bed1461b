// SPDX-License-Identifier: GPL-2.0-or-later
// Chooses the events that a live trace is made of. All of them, the BPF program's included, write
// to the recorder's rings, so they share one clock, one order and one count of losses.
#pragma once

#include "capture/trace/program.h"

// The names of the events that the tracer adds for itself. No typed name can be one of them.
#define CALL_ENTRIES_EVENT "system-call entries"
#define CALL_EXITS_EVENT "system-call exits"
#define RUN_TIME_EVENT "run time"

// What the calls come from when there is no BPF, and in a recording.
#define CALL_ENTRIES_TRACEPOINT "raw_syscalls:sys_enter"
#define CALL_EXITS_TRACEPOINT "raw_syscalls:sys_exit"

// A zeroed one is empty.
struct trace_sources {
	// NULL if calls are not traced, or come from the plain tracepoints.
	struct bpf_unit *program;
	// Why they do, if that was not the user's choice.
	struct error *refusal;
	struct event *entries;
	struct event *exits;
};

// Completes `settings->capture`, ready to be opened.
struct error *trace_sources_prepare(struct trace_sources *sources, struct trace_settings *settings)
	MUST_CHECK;
// Once it is open, and before the workload is released.
struct error *trace_sources_connect(struct trace_sources *sources,
				    const struct trace_settings *settings) MUST_CHECK;
void trace_sources_deinit(struct trace_sources *sources);
