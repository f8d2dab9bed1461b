// SPDX-License-Identifier: GPL-2.0-or-later
// FEATURE_EVENT_DESC and FEATURE_GROUP_DESC: the names of events, and their groups.
#include "perfdata/feature/layouts.h"

#define UNNAMED_GROUP "{anon_group}"

static void encode_descriptions(struct codec *codec, const struct event_table *events)
{
	codec_number(codec, events->count, sizeof(u32));
	codec_number(codec, sizeof(struct perf_event_attr), sizeof(u32));
	vector_for_each(slot, events) {
		struct recorded_event *event = *slot;

		text_append(codec->out, &event->attr, sizeof(event->attr));
		codec_number(codec, event->ids.count, sizeof(u32));
		codec_string(codec, &event->name);
		codec_items(codec, &event->ids, event->ids.count, codec_u64);
	}
}

static void decode_descriptions(struct codec *codec, struct event_table *events)
{
	struct cursor *in = codec->in;
	u32 count = cursor_u32(in), attr_size = cursor_u32(in);

	if (count && attr_size < PERF_ATTR_SIZE_VER0)
		cursor_fail(in);
	for (u32 i = 0; i < count && !in->overrun; i++) {
		const u8 *encoded = cursor_take(in, attr_size);
		struct perf_event_attr attr;

		if (!encoded)
			return;
		attr_decode(&attr, encoded, attr_size, in->swap);
		struct recorded_event *event = event_table_add(events, &attr);
		u32 id_count = cursor_u32(in);

		codec_string(codec, &event->name);
		for (; id_count && !in->overrun; id_count--)
			event_table_add_id(events, event, cursor_u64(in));
	}
}

void event_descriptions_layout(struct codec *codec, struct event_table *events)
{
	if (codec->direction == CODEC_ENCODE)
		encode_descriptions(codec, events);
	else
		decode_descriptions(codec, events);
}

static struct recorded_event *find_described(const struct event_table *events,
					     const struct recorded_event *description)
{
	struct recorded_event *event = NULL;

	if (description->ids.count)
		event = event_table_find(events, description->ids.items[0]);
	if (!event && description->index < events->count)
		event = events->items[description->index];
	return event;
}

void recording_info_name_events(const struct recording_info *info, struct event_table *events)
{
	vector_for_each(description, &info->described_events) {
		struct recorded_event *event = find_described(events, *description);

		if (event && !event->name && (*description)->name[0])
			event->name = xstrdup((*description)->name);
	}
}

static void encode_groups(struct codec *codec, const struct event_table *events)
{
	u32 count = 0;

	vector_for_each(event, events)
		count += (*event)->group_size > 1;
	codec_u32(codec, &count);
	vector_for_each(slot, events) {
		struct recorded_event *leader = *slot;
		char *name = leader->group_name ?: UNNAMED_GROUP;

		if (leader->group_size <= 1)
			continue;
		codec_string(codec, &name);
		codec_u32(codec, &leader->index);
		codec_u32(codec, &leader->group_size);
	}
}

// Returns false, and changes nothing, unless the events exist and belong to no group yet.
static bool form_group(struct event_table *events, u32 first, u32 size, const char *name)
{
	if (!size || (u64)first + size > events->count)
		return false;
	struct recorded_event **members = &events->items[first];

	for (u32 i = 0; i < size; i++)
		if (members[i]->leader != members[i] || members[i]->group_size > 1)
			return false;
	for (u32 i = 0; i < size; i++)
		members[i]->leader = members[0];
	members[0]->group_size = size;
	free(members[0]->group_name);
	members[0]->group_name = strcmp(name, UNNAMED_GROUP) != 0 ? xstrdup(name) : NULL;
	return true;
}

static void decode_groups(struct codec *codec, struct event_table *events)
{
	struct cursor *in = codec->in;

	for (u32 count = cursor_u32(in); count && !in->overrun; count--) {
		AUTO_FREE char *name = NULL;

		codec_string(codec, &name);
		u32 first = cursor_u32(in), size = cursor_u32(in);

		// A pipe that has not declared its events yet has none to group.
		if (events->count && !form_group(events, first, size, name))
			cursor_fail(in);
	}
}

void event_groups_layout(struct codec *codec, struct event_table *events)
{
	if (codec->direction == CODEC_ENCODE)
		encode_groups(codec, events);
	else
		decode_groups(codec, events);
}
