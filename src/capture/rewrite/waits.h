// SPDX-License-Identifier: GPL-2.0-or-later
// Turns context switches, given in time order, into off-CPU samples: one for each time that a
// thread was blocked, stamped with its end and weighted by its length.
#pragma once

#include "base/container/map.h"
#include "base/text.h"
#include "perfdata/sample.h"

// Set the first four members, and zero the rest.
struct wait_table {
	// Receives the samples.
	struct text *out;
	u64 event_id;
	u64 sample_type;
	// Not zero if stacks come only from snapshots, which are taken this often.
	u64 snapshot_interval;

	// From a tid to its struct waiter.
	struct map waiters;
	// No switch was missed after this.
	u64 watched_since;
	u64 total_time;
	u64 stackless_time;
};

// Makes the attr of the event that sees the switches describe the off-CPU samples.
void attr_mark_off_cpu(struct perf_event_attr *attr);

// `at` gives a thread and a time. A chain is a user callchain, with its context marker.

// The stack of a thread that is about to leave its CPU.
void wait_table_note_stack(struct wait_table *table, const struct sample *at, struct bytes chain);
// The stack of a thread that was found to be blocked.
void wait_table_note_snapshot(struct wait_table *table, const struct sample *at,
			      struct bytes chain);
// `misc` is that of a PERF_RECORD_SWITCH.
void wait_table_switch(struct wait_table *table, const struct sample *at, u16 misc);
void wait_table_exit(struct wait_table *table, const struct sample *at);

// Writes what the waits in progress have come to by `time`. They go on from there.
void wait_table_cut(struct wait_table *table, u64 time);
// Forgets every thread.
void wait_table_clear(struct wait_table *table);
