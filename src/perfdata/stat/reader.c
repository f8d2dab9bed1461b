// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/stat/reader.h"

#include <math.h>

void stat_reader_init(struct stat_reader *reader, struct recording *recording)
{
	*reader = (struct stat_reader){
		.recording = recording,
		.config = { .aggregation = AGGREGATE_ALL, .scales = true },
	};
	vector_for_each(event, &recording->events)
		vector_push(&reader->counts.events,
			    (struct counted_event){ xstrdup((*event)->name), (*event)->attr,
						    .scale = 1 });
}

// Each returns what is wrong with the record, or NULL.
typedef const char *record_reader(struct stat_reader *reader, struct cursor *body);

static const char *read_event_update(struct stat_reader *reader, struct cursor *body)
{
	u64 kind = cursor_u64(body);
	const struct recorded_event *recorded =
		event_table_find(&reader->recording->events, cursor_u64(body));

	if (!recorded)
		return NULL;
	struct counted_event *event = &reader->counts.events.items[recorded->index];

	if (kind == EVENT_UPDATE_UNIT) {
		free(event->unit);
		event->unit = xstrndup((const char *)body->position, cursor_remaining(body));
	} else if (kind == EVENT_UPDATE_SCALE) {
		memcpy(&event->scale, &(u64){ cursor_u64(body) }, sizeof(event->scale));
		if (!isfinite(event->scale * (double)UINT64_MAX))
			return "an event's scale is not a usable number";
	}
	return NULL;
}

static const char *read_thread_map(struct stat_reader *reader, struct cursor *body)
{
	for (u64 left = cursor_u64(body); left; left--) {
		struct thread_map_entry thread = { .tid = (s32)cursor_u64(body) };
		const u8 *name = cursor_take(body, sizeof(thread.name));

		if (!name)
			break;
		memcpy(thread.name, name, sizeof(thread.name) - 1);
		vector_push(&reader->counts.threads, thread);
	}
	return NULL;
}

static const char *read_config(struct stat_reader *reader, struct cursor *body)
{
	for (u64 left = cursor_u64(body); left && !body->overrun; left--) {
		u64 tag = cursor_u64(body), value = cursor_u64(body);

		if (tag == STAT_CONFIG_INTERVAL)
			reader->config.interval_ms = value;
		else if (tag == STAT_CONFIG_SCALE)
			reader->config.scales = value;
		else if (tag == STAT_CONFIG_AGGREGATION && value < AGGREGATION_COUNT &&
			 value != AGGREGATE_UNSET)
			reader->config.aggregation = value;
	}
	return NULL;
}

static const char *read_counter(struct stat_reader *reader, struct cursor *body)
{
	const struct recorded_event *event =
		event_table_find(&reader->recording->events, cursor_u64(body));
	struct counter counter = { .cpu = (s32)cursor_u32(body) };

	counter.thread = cursor_u32(body);
	counter.reading.value = cursor_u64(body);
	counter.reading.enabled = cursor_u64(body);
	counter.reading.running = cursor_u64(body);
	if (counter.thread >= reader->counts.threads.count)
		return "a count is of a thread that the recording does not list";
	// perf writes zeroes, under no id, for an event that did not open.
	if (!event)
		return counter.reading.enabled ? "a count is of an unknown event" : NULL;
	counter.event = event->index;
	u32 position =
		interner_add(&reader->positions,
			     (u32[]){ counter.event, counter.thread, counter.cpu }, sizeof(u32[3]));

	vector_extend_to(&reader->counts.counters, position + 1);
	reader->counts.counters.items[position] = counter;
	return NULL;
}

static const char *read_round(struct stat_reader *reader, struct cursor *body)
{
	// The config already says whether rounds are intervals.
	cursor_take(body, sizeof(u64));
	reader->counts.time = cursor_u64(body);
	reader->has_rounds = true;
	return NULL;
}

static record_reader *const record_readers[RECORD_TYPE_LIMIT] = {
	[RECORD_EVENT_UPDATE] = read_event_update, [RECORD_THREAD_MAP] = read_thread_map,
	[RECORD_STAT_CONFIG] = read_config,	   [RECORD_STAT] = read_counter,
	[RECORD_STAT_ROUND] = read_round,
};

struct error *stat_reader_next_round(struct stat_reader *reader, bool *found)
{
	struct record record;

	for (*found = false; !*found; *found = record.type == RECORD_STAT_ROUND) {
		TRY(recording_next(reader->recording, &record));
		if (!record.data)
			break;
		if (record.type >= RECORD_TYPE_LIMIT || !record_readers[record.type])
			continue;
		struct cursor body = record_body(&record);
		const char *problem = record_readers[record.type](reader, &body);

		if (problem || body.overrun)
			return record_damage(&record, body.overrun ? "it is too short" : problem);
	}
	if (reader->has_rounds)
		return NULL;
	return error_hint(error_create("%s holds no counts", recording_name(reader->recording)),
			  "'perch stat record' writes those; 'perch report' reads samples.");
}

void stat_reader_deinit(struct stat_reader *reader)
{
	counts_deinit(&reader->counts);
	interner_deinit(&reader->positions);
}
