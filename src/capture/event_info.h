// SPDX-License-Identifier: GPL-2.0-or-later
// Describes opened events in a recording's terms.
#pragma once

#include "kernel/event/event.h"
#include "perfdata/features.h"

// Fills `table` with the events in the same order, and `info` with the features about them: their
// names, their groups and the formats of their tracepoints.
struct error *event_info_gather(const struct event_list *events, struct event_table *table,
				struct recording_info *info) MUST_CHECK;
// The formats of the tracepoints alone.
struct error *event_info_gather_formats(const struct event_list *events,
					struct recording_info *info) MUST_CHECK;
