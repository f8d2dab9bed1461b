// SPDX-License-Identifier: GPL-2.0-or-later
// A progress bar on standard error. It appears only on a terminal, and only once work has
// taken long enough for someone to wonder.
#pragma once

#include "base/types.h"

struct progress {
	const char *label;
	bool enabled;
	bool visible;
	u64 next_draw_time;
};

void progress_init(struct progress *progress, const char *label, bool wanted);
// A `total` of zero means unknown.
void progress_update(struct progress *progress, u64 done_bytes, u64 total_bytes);
// Erases the bar. Further updates do nothing.
void progress_finish(struct progress *progress);
