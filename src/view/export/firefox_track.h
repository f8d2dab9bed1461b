// SPDX-License-Identifier: GPL-2.0-or-later
// One "thread" of a Firefox profile. Each has tables of its own, stored by column.
#pragma once

#include "analysis/export/sample_stream.h"

struct track_sample {
	u64 time;
	u64 period;
	// The stream's number.
	u32 stack;
};

struct track {
	const struct recorded_event *event;
	s32 pid;
	s32 tid;
	const char *comm;
	VECTOR(struct track_sample) samples;
};

// The member that lists the categories to which tracks refer.
void track_format_categories(struct text *out);
// Sorts the samples. Times are given from `origin`.
void track_format(struct track *track, const struct sample_stream *stream, u64 origin,
		  struct text *out);
