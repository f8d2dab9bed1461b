// SPDX-License-Identifier: GPL-2.0-or-later
// Copies of records, held until no ring can still deliver an earlier one. A round reads every ring
// once, so after it all records are in that are no later than the latest of the round before.
#pragma once

#include "base/text.h"
#include "perfdata/record.h"

struct held_record {
	u64 time;
	// Counts arrivals, which keeps records of equal time in order.
	u64 number;
	const struct recorded_event *event;
	size_t offset;
	u8 store;
};

// A zeroed queue is empty.
struct held_records {
	VECTOR_OF(struct held_record);
	// No record is held for more than two rounds, so two stores take turns.
	struct text stores[2];
	u8 current_store;
	u64 arrivals;
	u64 latest_time;
	u64 latest_time_of_last_round;
};

// Returns the text to which the caller must append the record.
struct text *held_records_add(struct held_records *held, const struct recorded_event *event,
			      u64 time);

typedef void held_record_visitor(void *context, const struct recorded_event *event, u64 time,
				 const struct perf_event_header *record);

// Visits, in time order, the records that need wait no longer, and drops them.
void held_records_end_round(struct held_records *held, held_record_visitor *visit, void *context);
void held_records_deinit(struct held_records *held);
