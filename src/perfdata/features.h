// SPDX-License-Identifier: GPL-2.0-or-later
// The feature sections of perf.data: what a recording says about its machine and its events.
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"
#include "perfdata/event.h"

struct recorded_build_id {
	struct build_id id;
	char *path;
	// -1 for the host.
	s32 pid;
	// PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER, or one of the guest modes.
	u16 cpumode;
};

// -1 where unknown.
struct recorded_cpu {
	s32 core;
	s32 die;
	s32 socket;
};

// Owns everything in it. A zeroed one is empty; what a recording does not say stays zero.
struct recording_info {
	// BIT(FEATURE_...) for each feature that is present.
	u64 present;
	char *hostname;
	char *os_release;
	char *arch;
	VECTOR(struct recorded_build_id) build_ids;
	// Indexed by CPU number.
	VECTOR(struct recorded_cpu) cpus;
	u64 first_sample_time;
	u64 last_sample_time;
	// The tracepoint formats, still encoded.
	struct text tracing_data;
};

void recording_info_deinit(struct recording_info *info);

// Reads one feature into `info`, or into the events that it names or groups. Unknown ids are
// skipped.
struct error *feature_decode(struct recording_info *info, struct event_table *events, u64 id,
			     struct cursor *payload) MUST_CHECK;
// Appends a present feature's payload, in the host's byte order.
void feature_encode(const struct recording_info *info, const struct event_table *events,
		    enum feature_id id, struct text *out);
// Reads one RECORD_BUILD_ID, header included, into info->build_ids.
struct error *build_id_record_decode(struct recording_info *info, struct cursor *record) MUST_CHECK;
