// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/rewrite/held_records.h"

struct text *held_records_add(struct held_records *held, const struct recorded_event *event,
			      u64 time)
{
	struct text *store = &held->stores[held->current_store];

	vector_push(held, (struct held_record){ .time = time,
						.number = held->arrivals++,
						.event = event,
						.offset = store->size,
						.store = held->current_store });
	held->latest_time = MAX(held->latest_time, time);
	return store;
}

static int compare_times(const void *first, const void *second)
{
	const struct held_record *a = first, *b = second;

	return COMPARE(a->time, b->time) ?: COMPARE(a->number, b->number);
}

void held_records_end_round(struct held_records *held, held_record_visitor *visit, void *context)
{
	size_t kept = 0;

	vector_sort(held, compare_times);
	vector_for_each(record, held) {
		if (record->time > held->latest_time_of_last_round)
			held->items[kept++] = *record;
		else
			visit(context, record->event, record->time,
			      (const void *)(held->stores[record->store].data + record->offset));
	}
	held->count = kept;
	held->latest_time_of_last_round = held->latest_time;
	held->current_store = !held->current_store;
	held->stores[held->current_store].size = 0;
}

void held_records_deinit(struct held_records *held)
{
	vector_deinit(held);
	for (size_t i = 0; i < ARRAY_SIZE(held->stores); i++)
		text_deinit(&held->stores[i]);
}
