// SPDX-License-Identifier: GPL-2.0-or-later
// Joins where a thread went to sleep with how long it slept. Each sched:sched_stat_* sample gives
// way to its thread's last sched:sched_switch sample, which takes over its time and its period.
#pragma once

#include "base/text.h"
#include "perfdata/record.h"

// A zeroed one wants nothing.
struct sched_stat {
	// By event index.
	VECTOR(struct sched_event) events;
	// From a tid, as a u32, to its struct last_switch.
	struct map switches;
	u64 stat_count;
};

// Fails if the recording lacks the events, or they lack the fields.
struct error *sched_stat_init(struct sched_stat *merger, const struct event_table *events)
	MUST_CHECK;
void sched_stat_deinit(struct sched_stat *merger);

bool sched_stat_wants(const struct sched_stat *merger, const struct record *sample);
// Takes such samples in time order, each with the bytes that would have been written for it.
struct error *sched_stat_take(struct sched_stat *merger, const struct record *record,
			      struct bytes written, struct text *out) MUST_CHECK;
// At the end: fails if there was nothing to merge.
struct error *sched_stat_check_result(const struct sched_stat *merger) MUST_CHECK;
