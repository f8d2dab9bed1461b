// SPDX-License-Identifier: GPL-2.0-or-later
// What each of some numbered things weighs in each slice of time. The slices double in length
// whenever there would be too many, so the span need not be known beforehand, and their length does
// not depend on the order of additions. A zeroed timeline is empty.
#pragma once

#include "analysis/profile/weight.h"
#include "base/container/vector.h"

#define TIMELINE_MOST_SLICES 512

struct timeline_entry {
	u32 subject;
	// The low bits of its number.
	u32 slice;
	struct weight weight;
};

struct timeline {
	// The span of all that was added, in nanoseconds; zeroes if nothing was.
	u64 first_time;
	u64 last_time;
	unsigned doublings;
	// Additions come mostly in time order, so only a subject's latest entry is added to. It may
	// therefore have several for one slice.
	VECTOR(struct timeline_entry) entries;
	// For each subject, its latest entry plus one.
	struct u32_list latest;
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
// Counting from the slice that has `first_time`.
u32 timeline_slice_of(const struct timeline *timeline, const struct timeline_entry *entry);
