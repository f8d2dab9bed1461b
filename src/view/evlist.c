// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/evlist.h"

#include "kernel/attr_format.h"
#include "perfdata/tracepoint.h"

void event_group_format(const struct event_table *events, const struct recorded_event *leader,
			struct text *out)
{
	if (leader->group_size <= 1) {
		text_append_name(out, leader->name, 0);
		return;
	}
	text_append_name(out, leader->group_name ?: "", 0);
	for (u32 i = 0; i < leader->group_size; i++) {
		text_append_char(out, i ? ',' : '{');
		text_append_name(out, events->items[leader->index + i]->name, 0);
	}
	text_append_char(out, '}');
}

static void format_trace_fields(const struct recorded_event *event, struct text *out)
{
	size_t count = event->tracepoint ? tracepoint_field_count(event->tracepoint) : 0;

	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		text_append_string(out, "(not a tracepoint)");
	else if (!count)
		text_append_string(out, "(no trace field)");
	for (size_t i = 0; i < count; i++) {
		text_append_string(out, i ? "," : "trace_fields: ");
		text_append_name(out, tracepoint_field_name(event->tracepoint, i), 0);
	}
}

static void format_event(const struct recorded_event *event, const struct evlist_style *style,
			 struct text *out)
{
	text_append_name(out, event->name, 0);
	if (style->attr)
		attr_format(&event->attr, ": ", ": ", out);
	else if (style->frequency)
		text_printf(out, ": %s=%llu", event->attr.freq ? "sample_freq" : "sample_period",
			    event->attr.sample_period);
	if (style->trace_fields) {
		text_append_string(out, style->attr || style->frequency ? ", " : ": ");
		format_trace_fields(event, out);
	}
}

void evlist_format(const struct event_table *events, const struct evlist_style *style,
		   struct text *out)
{
	bool has_tracepoints = false;

	vector_for_each(slot, events) {
		const struct recorded_event *event = *slot;

		has_tracepoints |= event->attr.type == PERF_TYPE_TRACEPOINT;
		if (!style->groups)
			format_event(event, style, out);
		else if (event->leader == event)
			event_group_format(events, event, out);
		else
			continue;
		text_append_char(out, '\n');
	}
	if (has_tracepoints && !style->trace_fields)
		text_append_string(
			out,
			"# Tip: 'perch evlist --trace-fields' shows the fields of tracepoints\n");
}
