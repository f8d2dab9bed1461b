// SPDX-License-Identifier: GPL-2.0-or-later
// A recording's events, one a line.
#pragma once

#include "base/text.h"
#include "perfdata/event.h"

struct evlist_style {
	bool attr;
	bool frequency;
	bool trace_fields;
	// A line for each group instead.
	bool groups;
};

void evlist_format(const struct event_table *events, const struct evlist_style *style,
		   struct text *out);
// "name{leader,member}", or only its name for an event that stands alone.
void event_group_format(const struct event_table *events, const struct recorded_event *leader,
			struct text *out);
