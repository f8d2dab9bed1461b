// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/script/layout.h"

static enum event_class class_of(const struct recorded_event *event)
{
	return MIN(event->attr.type, (u32)CLASS_OTHER);
}

// A group's members may have no samples of their own, but be read in their leader's.
static u64 sample_type_of(const struct recorded_event *event)
{
	const struct perf_event_attr *leader = &event->leader->attr;

	return (leader->sample_type & PERF_SAMPLE_READ ? leader : &event->attr)->sample_type;
}

static bool can_give(const struct recorded_event *event, const struct script_field *field)
{
	return !field->sample_type || sample_type_of(event) & field->sample_type;
}

// One event of each class must have what is demanded. The others go without.
static struct error *check_class(const struct recording *recording, enum event_class kind,
				 const struct script_field *field)
{
	const struct recorded_event *lacking = NULL;

	vector_for_each(event, &recording->events) {
		if (class_of(*event) != kind || attr_is_dummy(&(*event)->attr))
			continue;
		if (can_give(*event, field))
			return NULL;
		lacking = lacking ?: *event;
	}
	if (!lacking)
		return NULL;
	return error_create(
		"the samples of '%s' do not have %s, so the '%s' field cannot be printed\nRecord with %s.",
		lacking->name, field->attribute, field->name, field->record_with);
}

static struct error *check_demands(const struct field_selection *selection,
				   const struct recording *recording)
{
	for (int kind = 0; kind < CLASS_COUNT; kind++) {
		const struct class_fields *chosen = &selection->classes[kind];

		for (int id = 0; id < SCRIPT_FIELD_COUNT; id++)
			if (chosen->demanded & BIT(id))
				TRY(check_class(recording, kind, &script_fields[id]));
		if (chosen->shown & FIELD(TOD) &&
		    !recording_info_has(&recording->info, FEATURE_CLOCK_DATA))
			return error_create(
				"the recording is not tied to the wall clock, so the 'tod' field cannot be printed\nRecord with -k mono.");
	}
	return NULL;
}

static struct error *choose_fields(struct event_layout *layout,
				   const struct script_settings *settings,
				   const struct recorded_event *event)
{
	const struct class_fields *chosen = &settings->selection.classes[class_of(event)];
	bool has_stack = sample_type_of(event) & PERF_SAMPLE_CALLCHAIN && !settings->hides_stacks;

	layout->fields = chosen->shown;
	// By default a tracepoint says where it fired only if it has a stack to show.
	if (has_stack && !chosen->is_chosen)
		layout->fields |= FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO);
	for (int id = 0; id < SCRIPT_FIELD_COUNT; id++) {
		const struct script_field *field = &script_fields[id];
		u64 missing = field->needs & ~layout->fields;

		if (missing && chosen->demanded & BIT(id) && !attr_is_dummy(&event->attr))
			return error_create("the '%s' field needs the '%s' field too", field->name,
					    script_fields[__builtin_ctzll(missing)].name);
		if (missing || !can_give(event, field) || field->yields_to & layout->fields)
			layout->fields &= ~BIT(id);
	}
	layout->shows_stack = has_stack && layout->fields & FIELD(IP);
	return NULL;
}

static void list_printers(field_printer **printers, u64 fields)
{
	for (int id = 0; id < SCRIPT_FIELD_COUNT; id++)
		if (fields & BIT(id) && script_fields[id].print)
			*printers++ = script_fields[id].print;
}

static void warn_of_missing_formats(const struct event_layouts *layouts,
				    const struct recording *recording)
{
	vector_for_each(event, &recording->events) {
		if (layouts->items[(*event)->index].fields & FIELD(TRACE) && !(*event)->tracepoint)
			warning_report(
				"the recording has no readable format for '%s', so its payloads are left out.",
				(*event)->name);
	}
}

struct error *event_layouts_init(struct event_layouts *layouts,
				 const struct script_settings *settings,
				 const struct recording *recording)
{
	const u64 heading_fields = FIELD(PERIOD) - 1;
	int name_width = 0;

	TRY(check_demands(&settings->selection, recording));
	vector_for_each(event, &recording->events)
		name_width = MAX(name_width, text_name_width((*event)->name));
	vector_extend_to(layouts, recording->events.count);
	vector_for_each(event, &recording->events) {
		struct event_layout *layout = &layouts->items[(*event)->index];

		TRY(choose_fields(layout, settings, *event));
		list_printers(layout->heading, layout->fields & heading_fields);
		list_printers(layout->body, layout->fields & ~heading_fields);
		text_append_name(&layout->label, (*event)->name, name_width);
		text_append_string(&layout->label, ": ");
	}
	warn_of_missing_formats(layouts, recording);
	return NULL;
}

void event_layouts_deinit(struct event_layouts *layouts)
{
	vector_for_each(layout, layouts)
		text_deinit(&layout->label);
	vector_deinit(layouts);
}

bool event_layouts_show(const struct event_layouts *layouts, u64 fields)
{
	vector_for_each(layout, layouts) {
		if (layout->fields & fields)
			return true;
	}
	return false;
}
