// SPDX-License-Identifier: GPL-2.0-or-later
// Chooses between the time that threads ran and the time that they were blocked, or adds the two.
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

enum time_kind {
	// Each event by itself, whatever it counts.
	TIME_ANY,
	TIME_ON_CPU,
	TIME_OFF_CPU,
	TIME_WALL_CLOCK,
};

struct time_choice {
	enum time_kind kind;
	// Set by time_choice_settle(), where the kind needs them.
	const struct recorded_event *off_cpu;
	const struct recorded_event *clock;
};

// As --profile takes it; NULL for TIME_ANY.
const char *time_kind_name(enum time_kind kind);
// An option_parser, whose field is an enum time_kind.
struct error *time_kind_parse(void *kind, const char *value) MUST_CHECK;
// Fails if the recording lacks an event that the kind needs.
struct error *time_choice_settle(struct time_choice *choice, const struct event_table *events)
	MUST_CHECK;
// The event that samples of `event` count for, or NULL if they are left out.
const struct recorded_event *time_choice_owner(const struct time_choice *choice,
					       const struct recorded_event *event);
