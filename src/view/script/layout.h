// SPDX-License-Identifier: GPL-2.0-or-later
// How each event's lines are printed: the chosen fields, held against what its samples carry.
#pragma once

#include "perfdata/recording.h"
#include "view/script/script.h"

struct event_layout {
	// Empty if the event is hidden.
	u64 fields;
	bool shows_stack;
	// Each ends with NULL. Any record has a heading; only a sample has a body.
	field_printer *heading[SCRIPT_PERIOD + 1];
	field_printer *body[SCRIPT_FIELD_COUNT + 1];
	// The event field, which is the same on every line.
	struct text label;
};

// Indexed like the recording's events. A zeroed list is empty.
struct event_layouts {
	VECTOR_OF(struct event_layout);
};

// Fails if the settings demand a field that the recording cannot give.
struct error *event_layouts_init(struct event_layouts *layouts,
				 const struct script_settings *settings,
				 const struct recording *recording) MUST_CHECK;
void event_layouts_deinit(struct event_layouts *layouts);
// Whether any event shows any of `fields`.
bool event_layouts_show(const struct event_layouts *layouts, u64 fields);
