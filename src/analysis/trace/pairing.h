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

// A call's entry, its exit or both, from either the BPF program or a plain tracepoint.
struct call_sample {
	const struct sighting *sighting;
	enum syscall_abi abi;
	// A plain tracepoint gives no serial and no pieces.
	bool is_plain;
	struct call_record record;
	struct bytes entry_pieces;
	struct bytes exit_pieces;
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

void pairing_take(struct pairing *pairing, struct traced_thread *thread,
		  const struct call_sample *sample);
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
