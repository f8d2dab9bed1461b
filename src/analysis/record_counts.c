// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/record_counts.h"

void record_counts_deinit(struct record_counts *counts)
{
	vector_deinit(&counts->by_event);
}

static struct event_counts *counts_of(struct record_counts *counts,
				      const struct recorded_event *event)
{
	vector_extend_to(&counts->by_event, event->index + 1);
	return &counts->by_event.items[event->index];
}

void record_counts_add(struct record_counts *counts, const struct item *item)
{
	const struct record *record = &item->record;

	counts->by_type[record->type < RECORD_TYPE_LIMIT ? record->type : 0]++;
	if (!item->event)
		return;
	if (record->type == PERF_RECORD_SAMPLE) {
		counts_of(counts, item->event)->samples++;
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		struct cursor body = record_body(record);

		counts_of(counts, item->event)->lost_samples += cursor_u64(&body);
	}
}

static bool count_item(void *counts, struct item *item)
{
	record_counts_add(counts, item);
	return false;
}

static bool samples_read_counters(const struct event_table *events)
{
	vector_for_each(event, events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_READ)
			return true;
	return false;
}

struct error *record_counts_collect(struct record_counts *counts, struct session *session)
{
	// Only in time order can one tell which of a group's counters a sample counts for.
	bool needs_order = samples_read_counters(&session->recording->events);
	struct consumer consumer = {
		.context = counts,
		.wants_all_records = true,
		.wants_file_order = !needs_order,
		.wants_plain_samples = !needs_order,
		.progress_label = "Counting records",
		.sequence = count_item,
	};
	struct error *error = pipeline_run(session, &consumer);

	if (needs_order)
		counts->by_type[PERF_RECORD_SAMPLE] = session->sample_count;
	return error;
}
