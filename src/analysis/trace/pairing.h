// SPDX-License-Identifier: GPL-2.0-or-later
// Joins each call's entry to its exit, and says when a call is to be reported, and in what parts.
#pragma once

#include "analysis/trace/summary.h"
#include "analysis/trace/threads.h"
#include "kernel/syscall/selection.h"
#include "pipeline/pipeline.h"

// A sample, decoded.
struct sighting {
	const struct item *item;
	struct sample sample;
};

// An entry or an exit, from either the BPF program or a plain tracepoint.
struct call_half {
	const struct sighting *sighting;
	enum syscall_abi abi;
	// The serial and the flags are zero in a half from a plain tracepoint.
	struct call_header header;
	bool is_plain;
	u64 registers[SYSCALL_REGISTERS];
	s64 result;
	u64 duration;
	struct bytes pieces;
};

enum call_part {
	CALL_WHOLE,
	// Something else is to be reported before it ends, or its end will never be seen.
	CALL_BEGINNING,
	CALL_CONTINUATION,
};

struct pairing_settings {
	const struct syscall_selection *selection;
	// Otherwise a call is reported only once, when it ends.
	bool splits_calls;
	bool reports_only_failures;
	u64 shortest_reported_ns;
	// Keep each process's descriptor table up to date.
	bool follows_descriptors;

	// `exit` is NULL if the call has no result. The function may be NULL.
	void (*report)(void *context, const struct traced_call *call, enum call_part part,
		       const struct sighting *exit);
	void *context;
	// Every selected call is added to it, unless it is NULL.
	struct trace_summary *summary;
};

// Fill in the settings, and zero the rest.
struct pairing {
	struct pairing_settings settings;
	struct thread_table threads;
	// The thread whose call began last, while nothing has been reported since.
	struct traced_thread *latest;
	// Of the first thing that happened; zero until then.
	u64 start_time;
};

void pairing_enter(struct pairing *pairing, struct traced_thread *thread,
		   const struct call_half *entry);
void pairing_exit(struct pairing *pairing, struct traced_thread *thread,
		  const struct call_half *exit);
// Ends its call, if it is in one, and forgets it.
void pairing_end_thread(struct pairing *pairing, struct traced_thread *thread);
// Call this before reporting anything else, so that reports stay in order of time.
void pairing_interrupt(struct pairing *pairing);
// For when exits may have been missed: lets go of every call in progress.
void pairing_abandon_all(struct pairing *pairing);
void pairing_deinit(struct pairing *pairing);

static inline void pairing_note_time(struct pairing *pairing, u64 time)
{
	pairing->start_time = pairing->start_time ?: time;
}
