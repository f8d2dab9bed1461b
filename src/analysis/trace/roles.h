// SPDX-License-Identifier: GPL-2.0-or-later
// What each of a session's events means to a trace, and how its samples are read.
#pragma once

#include "analysis/trace/pairing.h"
#include "perfdata/tracefmt/field.h"

enum role_kind {
	ROLE_ENTRY,
	ROLE_EXIT,
	ROLE_MAJOR_FAULT,
	ROLE_MINOR_FAULT,
	ROLE_RUN_TIME,
	ROLE_OTHER,
	ROLE_IGNORED,
};

struct event_role {
	enum role_kind kind;
	enum arch arch;
	// NULL for the BPF program's entries and exits.
	const struct tracepoint *tracepoint;
	// A call's number; and its arguments, its result, or the time that was run.
	const struct field *number;
	const struct field *value;
};

struct error *event_role_init(struct event_role *role, const struct recorded_event *event,
			      const struct session *session) MUST_CHECK;

static inline bool event_role_is_call(const struct event_role *role)
{
	return role->kind == ROLE_ENTRY || role->kind == ROLE_EXIT;
}

// `is_32_bit` is about the process, and is used only if the sample does not tell.
struct error *event_role_read_call(const struct event_role *role, const struct sighting *sighting,
				   bool is_32_bit, struct call_sample *sample) MUST_CHECK;
u64 event_role_read_run_time(const struct event_role *role, const struct sighting *sighting);
