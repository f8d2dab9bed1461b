// SPDX-License-Identifier: GPL-2.0-or-later
// The line above top's rows: the rate, the losses and the target.
#pragma once

#include "analysis/live/live_profile.h"
#include "kernel/target.h"

// As perf's `top --stdio` has it, with no newline.
void top_status_format(const struct live_profile *live, const struct profile_table *table,
		       const struct target *target, struct text *out);
// For the browser's title, which names the event itself.
void top_status_format_brief(const struct live_profile *live, struct text *out);
