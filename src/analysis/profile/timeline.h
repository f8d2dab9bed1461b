// SPDX-License-Identifier: GPL-2.0-or-later
// What each of some numbered things weighs in each slice of time. The slices double in length
// whenever there would be too many, so the span need not be known beforehand, and the result does
// not depend on the order of additions. A zeroed timeline is empty.
#pragma once

#include "analysis/profile/weight.h"
#include "base/container/pair_table.h"

#define TIMELINE_MOST_SLICES 512

struct timeline {
	// The span of all that was added, in nanoseconds; zeroes if nothing was.
	u64 first_time;
	u64 last_time;
	unsigned doublings;
	// Each distinct (subject, low bits of its slice's number), and what it weighs.
	struct pair_table keys;
	VECTOR(struct weight) weights;
};

void timeline_deinit(struct timeline *timeline);

// These two ignore a sample that has no real time.
void timeline_add_sample(struct timeline *timeline, u32 subject, u64 time, u64 period);
// A sample whose period is the nanoseconds before `end`, and is shared among their slices.
void timeline_add_wait(struct timeline *timeline, u32 subject, u64 end, u64 length);
// `subjects` gives the number in `timeline` of each subject of `other`.
void timeline_merge(struct timeline *timeline, const struct timeline *other, const u32 *subjects);

// In nanoseconds. Slices start at its multiples.
u64 timeline_slice_length(const struct timeline *timeline);
u32 timeline_slice_count(const struct timeline *timeline);
// Of an entry of `keys`, counting from the slice that has `first_time`.
u32 timeline_slice_of(const struct timeline *timeline, u32 entry);
