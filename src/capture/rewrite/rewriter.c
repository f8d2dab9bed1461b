// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/rewrite/rewriter.h"

#include "capture/rewrite/held_records.h"
#include "capture/rewrite/live_machine.h"
#include "model/unwound_sample.h"

// Some stacks are always incomplete: those of a task that is halfway through exec or exit.
#define TOLERATED_PERCENT 5
#define TOLERATED_STACKS 20

struct rewriter {
	const struct event_list *requested;
	// The same events, as the kernel writes them.
	struct event_table events;
	struct held_records held;
	struct live_machine live;
	struct text ready;
	u64 stack_count;
	u64 stacks_by_end[UNWIND_TOO_DEEP + 1];
};

static bool is_rewritten(const struct event *event)
{
	return event->is_unwound;
}

struct rewriter *rewriter_create(const struct event_list *events)
{
	bool is_needed = false;

	vector_for_each(event, events)
		is_needed |= is_rewritten(*event);
	if (!is_needed)
		return NULL;
	struct rewriter *rewriter = xcalloc(1, sizeof(*rewriter));

	rewriter->requested = events;
	vector_for_each(event, events) {
		struct recorded_event *opened = event_table_add(&rewriter->events, &(*event)->attr);

		vector_for_each(descriptor, &(*event)->descriptors)
			event_table_add_id(&rewriter->events, opened, descriptor->id);
	}
	live_machine_init(&rewriter->live);
	return rewriter;
}

void rewriter_destroy(struct rewriter *rewriter)
{
	if (!rewriter)
		return;
	event_table_deinit(&rewriter->events);
	held_records_deinit(&rewriter->held);
	live_machine_deinit(&rewriter->live);
	text_deinit(&rewriter->ready);
	free(rewriter);
}

void rewriter_describe_events(const struct event_list *events, struct event_table *described)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i]->is_unwound)
			attr_mark_unwound(&described->items[i]->attr);
	}
}

// Every event has its id in the same place.
static const struct recorded_event *identify(const struct event_table *events,
					     const struct perf_event_header *header)
{
	const struct recorded_event *first = events->items[0];
	u64 fields = first->attr.sample_type;

	if (events->count == 1)
		return first;
	u32 offset = header->type == PERF_RECORD_SAMPLE ? sample_id_offset(fields) :
							  header->size - trailer_id_offset(fields);

	return event_table_find(events, load_u64((const u8 *)header + offset, false)) ?: first;
}

static bool decode(const struct record *record, struct sample *sample)
{
	struct error *error = sample_decode(record, sample);

	error_destroy(error);
	return !error;
}

bool rewriter_take(struct rewriter *rewriter, const struct perf_event_header *header)
{
	bool is_sample = header->type == PERF_RECORD_SAMPLE;

	if (!is_sample && !live_machine_needs(header))
		return false;
	const struct recorded_event *event = identify(&rewriter->events, header);
	struct record record = live_machine_view(&rewriter->live, event, header);
	struct sample sample;

	if ((is_sample && !is_rewritten(rewriter->requested->items[event->index])) ||
	    !decode(&record, &sample))
		return false;
	struct text *copy = held_records_add(&rewriter->held, event, sample.time);

	if (is_sample)
		trimmed_sample_append(copy, &record, &sample);
	else
		live_machine_prepare(&rewriter->live, header, copy);
	return is_sample;
}

static void count_stack(struct rewriter *rewriter, enum unwind_end end)
{
	rewriter->stack_count++;
	rewriter->stacks_by_end[end]++;
}

static void rewrite(void *context, const struct recorded_event *event, u64 time,
		    const struct perf_event_header *header)
{
	struct rewriter *rewriter = context;
	struct live_machine *live = &rewriter->live;
	struct record record = live_machine_view(live, event, header);
	struct sample sample;

	if (record.type != PERF_RECORD_SAMPLE)
		live_machine_apply(live, &record);
	else if (decode(&record, &sample))
		count_stack(rewriter,
			    unwound_sample_append(&rewriter->ready, &live->resolver,
						  live_machine_task(live, sample.pid, sample.tid),
						  &record, &sample));
}

static struct bytes release(struct rewriter *rewriter, int rounds)
{
	rewriter->ready.size = 0;
	while (rounds--)
		held_records_end_round(&rewriter->held, rewrite, rewriter);
	return (struct bytes){ (const u8 *)rewriter->ready.data, rewriter->ready.size };
}

struct bytes rewriter_end_round(struct rewriter *rewriter)
{
	return release(rewriter, 1);
}

struct bytes rewriter_settle(struct rewriter *rewriter)
{
	return release(rewriter, 2);
}

void rewriter_warn(const struct rewriter *rewriter)
{
	static const char *const causes[ARRAY_SIZE(rewriter->stacks_by_end)] = {
		[UNWIND_STACK_CUT] = "they are deeper than the copy that the kernel takes",
		[UNWIND_NO_RULE] = "they reach code with neither unwind tables nor frame pointers",
		[UNWIND_TOO_DEEP] = "they have more frames than fit in a sample",
	};

	for (size_t end = 0; end < ARRAY_SIZE(causes); end++) {
		u64 count = rewriter->stacks_by_end[end];

		if (causes[end] && count > TOLERATED_STACKS &&
		    100 * count > TOLERATED_PERCENT * rewriter->stack_count)
			warning_report("%.1f%% of the stacks lack their outer frames: %s.",
				       100.0 * count / rewriter->stack_count, causes[end]);
	}
}
