// SPDX-License-Identifier: GPL-2.0-or-later
// The metric field: stat's rates and ratios, for how far a group's counters advanced between two
// of its samples. They follow the last of the sample's lines.
#pragma once

#include "analysis/stat/table.h"
#include "pipeline/pipeline.h"

// For one thread at a time. Zeroed, it is empty.
struct group_metrics {
	// The counters of one sample, which may come in more than one batch.
	VECTOR(struct counted_event) events;
	struct stat_table table;
	const u8 *record;
	u64 time;
	struct text heading;
	struct text *out;
};

// Call before each item's own text is written: prints the metrics of a sample that is complete.
// A NULL `next` is the end of the recording.
void group_metrics_advance(struct group_metrics *metrics, const struct item *next);
// Takes in one counter. The metrics will go to `out`, each after a copy of `heading`.
void group_metrics_add(struct group_metrics *metrics, const struct item *item, const char *heading,
		       size_t heading_size, struct text *out);
void group_metrics_deinit(struct group_metrics *metrics);
