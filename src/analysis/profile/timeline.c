// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/profile/timeline.h"

// About a millisecond.
#define SHORTEST_SLICE_BITS 20
// perf sums waits in the kernel, and gives the sums times from here on so that they sort last.
#define FIRST_MADE_UP_TIME (UINT64_MAX << 32)

void timeline_deinit(struct timeline *timeline)
{
	vector_deinit(&timeline->entries);
	vector_deinit(&timeline->latest);
}

static u64 slice_at(const struct timeline *timeline, u64 time)
{
	return time >> (SHORTEST_SLICE_BITS + timeline->doublings);
}

static u64 slices_spanned(const struct timeline *timeline)
{
	return slice_at(timeline, timeline->last_time) - slice_at(timeline, timeline->first_time) +
	       1;
}

u64 timeline_slice_length(const struct timeline *timeline)
{
	return BIT(SHORTEST_SLICE_BITS + timeline->doublings);
}

u32 timeline_slice_count(const struct timeline *timeline)
{
	return timeline->last_time ? slices_spanned(timeline) : 0;
}

u32 timeline_slice_of(const struct timeline *timeline, const struct timeline_entry *entry)
{
	return entry->slice - (u32)slice_at(timeline, timeline->first_time);
}

static void add_at(struct timeline *timeline, u32 subject, u64 time, struct weight weight)
{
	u32 slice = slice_at(timeline, time);

	vector_extend_to(&timeline->latest, subject + 1);
	u32 *latest = &timeline->latest.items[subject];

	if (*latest && timeline->entries.items[*latest - 1].slice == slice) {
		weight_add(&timeline->entries.items[*latest - 1].weight, weight);
	} else {
		vector_push(&timeline->entries, (struct timeline_entry){ subject, slice, weight });
		*latest = timeline->entries.count;
	}
}

// The slices of `other` are no longer than those of `timeline`.
static void add_entries(struct timeline *timeline, const struct timeline *other,
			const u32 *subjects)
{
	vector_for_each(entry, &other->entries) {
		u64 slice = slice_at(other, other->first_time) + timeline_slice_of(other, entry);

		add_at(timeline, subjects ? subjects[entry->subject] : entry->subject,
		       slice * timeline_slice_length(other), entry->weight);
	}
}

static void cover(struct timeline *timeline, u64 first_time, u64 last_time)
{
	struct timeline finer = *timeline;

	timeline->first_time = MIN(timeline->first_time ?: UINT64_MAX, first_time);
	timeline->last_time = MAX(timeline->last_time, last_time);
	while (slices_spanned(timeline) > TIMELINE_MOST_SLICES)
		timeline->doublings++;
	if (likely(timeline->doublings == finer.doublings))
		return;
	*timeline = (struct timeline){ .first_time = timeline->first_time,
				       .last_time = timeline->last_time,
				       .doublings = timeline->doublings };
	add_entries(timeline, &finer, NULL);
	timeline_deinit(&finer);
}

static bool is_real(u64 time)
{
	return time && time < FIRST_MADE_UP_TIME;
}

void timeline_add_sample(struct timeline *timeline, u32 subject, u64 time, u64 period)
{
	if (!is_real(time))
		return;
	cover(timeline, time, time);
	add_at(timeline, subject, time, (struct weight){ period, 1 });
}

void timeline_add_wait(struct timeline *timeline, u32 subject, u64 end, u64 length)
{
	if (!is_real(end) || length >= end)
		return;
	u64 time = end - length;

	cover(timeline, time, end);
	while (slice_at(timeline, time) < slice_at(timeline, end)) {
		u64 next = (slice_at(timeline, time) + 1) * timeline_slice_length(timeline);

		add_at(timeline, subject, time, (struct weight){ .period = next - time });
		time = next;
	}
	add_at(timeline, subject, time, (struct weight){ end - time, 1 });
}

void timeline_merge(struct timeline *timeline, const struct timeline *other, const u32 *subjects)
{
	if (!other->last_time)
		return;
	cover(timeline, other->first_time, other->last_time);
	add_entries(timeline, other, subjects);
}
