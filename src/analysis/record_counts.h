// SPDX-License-Identifier: GPL-2.0-or-later
// How many records of each type a recording has, and how many samples each event.
#pragma once

#include "pipeline/pipeline.h"

struct event_counts {
	u64 samples;
	u64 lost_samples;
};

// A zeroed one is empty.
struct record_counts {
	// Types from RECORD_TYPE_LIMIT on count as type 0, which no record has.
	u64 by_type[RECORD_TYPE_LIMIT];
	// Indexed as the events; those past the end have none.
	VECTOR(struct event_counts) by_event;
};

void record_counts_deinit(struct record_counts *counts);
void record_counts_add(struct record_counts *counts, const struct item *item);
// Runs the session's pipeline. After an error, `counts` has what came before it.
struct error *record_counts_collect(struct record_counts *counts, struct session *session)
	MUST_CHECK;
