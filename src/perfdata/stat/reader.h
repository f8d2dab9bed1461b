// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the counts in a perf.data that stat wrote.
#pragma once

#include "base/container/interner.h"
#include "perfdata/recording.h"
#include "perfdata/stat/counts.h"

struct stat_reader {
	// These two are as of the latest round. Counters are only ever added.
	struct counts counts;
	struct stat_config config;

	struct recording *recording;
	// Numbers the counters by their event, thread and CPU.
	struct interner positions;
	bool has_rounds;
};

void stat_reader_init(struct stat_reader *reader, struct recording *recording);
// Reads up to the end of the next round of readings; `found` is false if there is none left.
struct error *stat_reader_next_round(struct stat_reader *reader, bool *found) MUST_CHECK;
void stat_reader_deinit(struct stat_reader *reader);
